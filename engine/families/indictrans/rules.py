"""Substitutions by Unicode patterns, which keep the text's positions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import regex

from engine import utf8
from engine.alignment.rewrite import Rewrite
from engine.jobs import checkpoint


@dataclass(frozen=True)
class Rule:
    """Each group of a match is replaced. The rest of the match is context, and keeps its own positions."""

    pattern: regex.Pattern[str]
    replacement: str | Callable[[str], str]


def rule(pattern: str, replacement: str | Callable[[str], str] = "") -> Rule:
    return Rule(regex.compile(pattern), replacement)


def apply(rewrite: Rewrite, *rules: Rule) -> Rewrite:
    text = rewrite.text.decode()
    for each in rules:
        checkpoint()
        char_spans: list[tuple[int, int]] = []
        texts = []
        for match in each.pattern.finditer(text, concurrent=True):
            checkpoint()
            for group, old in enumerate(match.groups(), 1):
                if old:
                    char_spans.append(match.span(group))
                    texts.append(each.replacement(old) if callable(each.replacement) else each.replacement)
        if texts:
            rewrite = replace_characters(rewrite, char_spans, texts)
            text = rewrite.text.decode()
    return rewrite


def replace_characters(rewrite: Rewrite, char_spans: list[tuple[int, int]], texts: list[str]) -> Rewrite:
    byte_starts, byte_ends = utf8.byte_offsets(rewrite.text, np.array(char_spans, int).reshape(-1, 2)).T
    return rewrite.replace(zip(byte_starts.tolist(), byte_ends.tolist(), map(str.encode, texts), strict=True))


def strip(rewrite: Rewrite) -> Rewrite:
    """`str.strip`, which takes four more characters for whitespace than a pattern does."""
    rest = rewrite.text.decode().lstrip()
    first = len(rewrite.text) - len(rest.encode())
    last = first + len(rest.rstrip().encode())
    return rewrite.replace(
        (start, end, b"") for start, end in ((0, first), (last, len(rewrite.text))) if start < end
    )

"""What differs between two tokenizers themselves, whatever the text: what a fine-tune or conversion did."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice

import numpy as np

from engine.compare.settings import NONE, settings_of
from engine.compare.vocabularies import NO_ID, Change, Pairs, share_vocabulary, token_changes
from engine.display import visible_piece
from engine.export.escapes import without_controls
from engine.libraries.tokenizers import TokenizersModel
from engine.loading.chat_templates import DEFAULT
from engine.tokenizer import Tokenizer
from engine.vocabulary import Token
from engine.wording import counted

LONG_LINE = 160
AFTER_TAGS = re.compile(r"(?<=%\})|(?<=\}\})")
MAX_DIFFED_LINES = 3000
SCORE_TOLERANCE = 1e-4
"""A GGUF holds scores in 32 bits, and a tokenizer.json in 64."""


@dataclass(frozen=True)
class Contrast:
    """One thing, and what it is in each tokenizer."""

    name: str
    first: str
    second: str


@dataclass(frozen=True)
class TemplateChange:
    name: str
    lines: tuple[str, ...]
    """A unified diff without its header. Each line begins with "-", "+", " " or "@"."""
    in_first: bool
    in_second: bool

    def caption(self, first: str, second: str) -> str:
        owner = first if self.in_first else second
        return f"“{self.name}” {'differs' if self.in_first and self.in_second else f'is only in {owner}'}"


@dataclass(frozen=True, eq=False)
class Changes:
    first: Tokenizer
    second: Tokenizer
    tokens: Mapping[Change, Pairs]
    roles: tuple[Contrast, ...]
    settings: tuple[Contrast, ...]
    templates: tuple[TemplateChange, ...]

    def __bool__(self) -> bool:
        return bool(any(self.tokens.values()) or self.roles or self.settings or self.templates)

    def pair(self, change: Change, index: int) -> tuple[Token | None, Token | None]:
        """A token of the first, and its counterpart in the second."""
        first, second = int(self.tokens[change].first[index]), int(self.tokens[change].second[index])
        return _token(self.first, first), _token(self.second, second)


def changes_between(first: Tokenizer, second: Tokenizer) -> Changes:
    """Roles are as the files declare them, without the corrections that training makes."""
    ours, theirs = settings_of(first), settings_of(second)
    settings = [Contrast(name, ours[name], theirs[name]) for name in ours if name in theirs]
    if share_vocabulary(first.vocabulary, second.vocabulary):
        settings += [*_first_other_merge(first, second), *_first_other_score(first, second)]
    return Changes(
        first,
        second,
        token_changes(first.vocabulary, second.vocabulary),
        tuple(_roles(first, second)),
        tuple(each for each in settings if each.first != each.second),
        tuple(_templates(first.blueprint.chat_templates, second.blueprint.chat_templates)),
    )


def _token(tokenizer: Tokenizer, token_id: int) -> Token | None:
    return None if token_id == NO_ID else tokenizer.vocabulary[token_id]


def _roles(first: Tokenizer, second: Tokenizer) -> Iterator[Contrast]:
    ours, theirs = first.pipeline.roles, second.pipeline.roles
    for role in {**ours, **theirs}:
        if (one := _token_in(first, ours.get(role))) != (other := _token_in(second, theirs.get(role))):
            yield Contrast(role, one, other)


def _token_in(tokenizer: Tokenizer, token_id: int | None) -> str:
    if token_id is None:
        return NONE
    return f"{visible_piece(tokenizer.vocabulary.get(token_id).piece)} ({token_id})"


def _first_other_merge(first: Tokenizer, second: Tokenizer) -> Iterator[Contrast]:
    models = [each.pipeline.model for each in (first, second)]
    merges = [each.merges for each in models if isinstance(each, TokenizersModel) and each.algorithm == "BPE"]
    if len(merges) == 2:
        for rank, pair in enumerate(zip(*merges, strict=False)):
            if pair[0] != pair[1]:
                ours, theirs = (" + ".join(map(visible_piece, merge)) for merge in pair)
                yield Contrast(f"First other merge, rank {rank:,}", ours, theirs)
                return


def _first_other_score(first: Tokenizer, second: Tokenizer) -> Iterator[Contrast]:
    one, other = first.vocabulary, second.vocabulary
    if one.scores is None or other.scores is None or {one.score_name, other.score_name} != {"score"}:
        return
    size = min(len(one), len(other))
    is_other = np.abs(one.scores[:size] - other.scores[:size]) > SCORE_TOLERANCE
    ids = [
        i
        for i in np.flatnonzero(is_other & ~one.is_special[:size]).tolist()
        if one.pieces[i] == other.pieces[i]
    ]
    if ids:
        name = f"Scores of {counted(len(ids), 'token')}, first {_token_in(first, ids[0])}"
        yield Contrast(name, f"{one.scores[ids[0]]:.7g}", f"{other.scores[ids[0]]:.7g}")


def _templates(ours: Mapping[str, str], theirs: Mapping[str, str]) -> Iterator[TemplateChange]:
    for name in sorted({*ours, *theirs}, key=lambda name: (name != DEFAULT, name)):
        if (one := ours.get(name, "")) != (other := theirs.get(name, "")):
            lines = tuple(islice(unified_diff(_lines(one), _lines(other), n=2, lineterm=""), 2, None))
            beyond = f"@@ They differ after line {MAX_DIFFED_LINES:,}."
            yield TemplateChange(name, lines or (beyond,), bool(one), bool(other))


def _lines(template: str) -> list[str]:
    """Many templates are one line, which is cut after each tag. A difference in line ends stays visible."""
    lines = template.split("\n") if template else []
    parts = (part for line in lines for part in (AFTER_TAGS.split(line) if len(line) > LONG_LINE else [line]))
    return list(map(without_controls, islice(parts, MAX_DIFFED_LINES)))

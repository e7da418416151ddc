"""Normalising and word splitting by Moses and indic-nlp-library, with positions recovered afterwards."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile

import regex

from engine.alignment.matching import GUARD, Matcher
from engine.alignment.rewrite import Rewrite
from engine.families.indictrans.rules import replace_characters
from engine.jobs import checkpoint

BETWEEN_WORDS = regex.compile(r"(?<=[\p{L}\p{M}\p{N}]) (?=[\p{L}\p{N}])")
"""No rule of either library reaches across such a space."""
BLOCK_CHARACTERS = 16_384
LONGEST_RULE_CHARACTERS = 16
AS_SPACES = bytes.maketrans(b"\t\n\v\f\r", b"     ")
SPACED_NUMBER = regex.compile(r"(?<![0-9])[0-9]++(?: [,.:/] [0-9]++)+")


class Unexplained(Exception):
    """No short stretch of the text accounts for a change."""


class Splitter:
    """Runs a library's rules over a `Rewrite`. The text is always the library's own."""

    def __init__(self, split: Callable[[str], str]) -> None:
        self._split = split
        self._matcher = Matcher(self._probe)

    def __call__(self, rewrite: Rewrite) -> Rewrite:
        text = rewrite.text.decode()
        blocks = (self._split(text[start:end]) for start, end in _blocks(text, BLOCK_CHARACTERS))
        target = " ".join(filter(None, blocks)).encode()
        return (
            self._trace(rewrite, target)
            or self._trace(self._with_hard_phrases_done(rewrite), target)
            or rewrite.replace([(0, len(rewrite.text), target)])
        )

    def _trace(self, rewrite: Rewrite, target: bytes) -> Rewrite | None:
        # With every line break a space, the matcher lets all of them come and go.
        with suppress(Unexplained):
            if traced := self._matcher.trace(rewrite, target.translate(AS_SPACES)):
                return Rewrite(target, traced.steps)
        return None

    def _probe(self, guarded: str) -> str:
        """What becomes of a stretch between two letters. The matcher's own guard, a digit, sets off rules."""
        stretch = guarded.removeprefix(GUARD).removesuffix(GUARD)
        if len(stretch) > LONGEST_RULE_CHARACTERS:
            raise Unexplained
        # One rule alone keeps the character that sets it off: a colon changes after a backslash.
        before = "\\" if stretch == ":" else "x"
        image = self._split(f"{before}{stretch}x")[1:-1]
        return GUARD + (image.strip(" ") or image) + GUARD

    def _with_hard_phrases_done(self, rewrite: Rewrite) -> Rewrite:
        """Each phrase that cannot be traced changes as one stretch, from its first difference to its last."""
        text = rewrite.text.decode()
        char_spans, images = [], []
        for start, end in self._hard_phrases(text, 0, BLOCK_CHARACTERS):
            phrase, image = text[start:end], self._split(text[start:end])
            head = _common_length(phrase, image)
            tail = _common_length(phrase[head:][::-1], image[head:][::-1])
            char_spans.append((start + head, end - tail))
            images.append(image[head : len(image) - tail])
        return replace_characters(rewrite, char_spans, images)

    def _hard_phrases(self, text: str, char_offset: int, size: int) -> Iterator[tuple[int, int]]:
        for start, end in _blocks(text, size):
            block = text[start:end]
            if self._trace(Rewrite(block.encode()), self._split(block).encode()):
                continue
            if size:
                yield from self._hard_phrases(block, char_offset + start, size // 32)
            else:
                yield char_offset + start, char_offset + end


def _common_length(left: str, right: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, left, right)))


def _blocks(text: str, size: int) -> Iterator[tuple[int, int]]:
    """Character spans of at least `size`, which the libraries treat alike alone and together."""
    start = 0
    while cut := BETWEEN_WORDS.search(text, start + size, concurrent=True):
        checkpoint()
        yield start, cut.start()
        start = cut.end()
    yield start, len(text)


@cache
def splitter(code: str) -> Splitter:
    return Splitter(_moses() if code == "en" else _indic(code))


def _moses() -> Callable[[str], str]:
    from sacremoses import MosesPunctNormalizer, MosesTokenizer

    normalizer, tokenizer = MosesPunctNormalizer(), MosesTokenizer(lang="en")
    # The library builds these sets again at every full stop.
    lower, letters = frozenset(tokenizer.IsLower), frozenset(tokenizer.IsAlpha)
    tokenizer.islower = lower.issuperset
    tokenizer.isanyalpha = lambda word: not letters.isdisjoint(word)
    # Without the look-behind, its pattern is quadratic in a run of these letters.
    tokenizer.MULTIDOT_MARKER = regex.compile("(?<!DOT)(?:DOT)++MULTI")
    return lambda text: " ".join(tokenizer.tokenize(normalizer.normalize(text), escape=False))


def _indic(code: str) -> Callable[[str], str]:
    from indicnlp.normalize.indic_normalize import IndicNormalizerFactory
    from indicnlp.tokenize import indic_tokenize

    normalize = IndicNormalizerFactory().get_normalizer(code).normalize
    if code == "ur":
        return lambda text: " ".join(indic_tokenize.trivial_tokenize_urdu(normalize(text)))
    split = partial(_split_at_punctuation, indic_tokenize.triv_tokenizer_indic_pat)
    return lambda text: split(normalize(text))


def _split_at_punctuation(punctuation: regex.Pattern[str], text: str) -> str:
    """The library's trivial tokenizer, whose own search for numbers is quadratic in a run of digits."""
    words = " ".join(punctuation.split(text)).replace("\t", " ").split(" ")
    return SPACED_NUMBER.sub(lambda number: number[0].replace(" ", ""), " ".join(filter(None, words)))

"""Language tags, their scripts, and the directions that a model translates in."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import resources

LANGUAGES = resources.table("languages")["languages"]
SCRIPTS = resources.table("languages")["scripts"]
ENGLISH, HINDI, TAMIL = "eng_Latn", "hin_Deva", "tam_Taml"
DEVANAGARI = "Deva"
UNTRANSLITERATED_SCRIPTS = ("Arab", "Aran", "Olck", "Mtei", "Latn")

TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")
TWO_WORDS = re.compile(rb"\s{0,64}(\S{1,64})[ \t]{1,64}(\S{1,64})(?:\s|\Z)")


@dataclass(frozen=True)
class Language:
    tag: str

    @property
    def code(self) -> str:
        """What indic-nlp-library calls the language whose rules this one follows."""
        return str(LANGUAGES[self.tag]["code"]) if self.tag in LANGUAGES else "hi"

    @property
    def script(self) -> str:
        return self.tag.partition("_")[2].partition("_")[0]

    @property
    def is_transliterated(self) -> bool:
        return self.script not in UNTRANSLITERATED_SCRIPTS

    @property
    def label(self) -> str:
        return f"{LANGUAGES[self.tag]['name']} ({self.tag})" if self.tag in LANGUAGES else self.tag


class Direction(NamedTuple):
    """The fields are named as the options are."""

    src_lang: str
    tgt_lang: str


@dataclass(frozen=True)
class Coverage:
    """Which sides of a model are Indic. The others are English."""

    indic_source: bool
    indic_target: bool

    @property
    def default(self) -> Direction:
        if self.indic_source:
            return Direction(HINDI, TAMIL if self.indic_target else ENGLISH)
        return Direction(ENGLISH, HINDI if self.indic_target else ENGLISH)

    @property
    def description(self) -> str:
        source, target = ("Indic languages" if indic else "English" for indic in self._sides)
        return f"from {source} to {target}"

    def has(self, direction: Direction) -> bool:
        return tuple(tag != ENGLISH for tag in direction) == self._sides

    def nearest(self, direction: Direction) -> Direction:
        """The direction that the model has which keeps most of this one."""
        source, target = direction
        default_source, default_target = self.default
        candidates = (source, target), (target, source), (source, default_target), (default_source, target)
        return next(filter(self.has, map(Direction._make, candidates)), self.default)

    @property
    def _sides(self) -> tuple[bool, bool]:
        return self.indic_source, self.indic_target


@dataclass(frozen=True)
class PastedTags:
    """Two tags at the front of a text, as IndicTransToolkit writes them."""

    direction: Direction
    byte_spans: tuple[tuple[int, int], tuple[int, int]]
    byte_end: int


def pasted_tags(source: bytes, extra_tags: Collection[str]) -> PastedTags | None:
    if not (match := TWO_WORDS.match(source)):
        return None
    direction = Direction(match[1].decode(), match[2].decode())
    if not all(TAG.fullmatch(word) or word in extra_tags for word in direction):
        return None
    return PastedTags(direction, (match.span(1), match.span(2)), match.end())

"""The options, and what a choice of them means."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from engine import options
from engine.families.indictrans.languages import LANGUAGES, Direction, Language, PastedTags, pasted_tags
from engine.options import Option, Settings

SOURCE, TARGET = "source", "target"
LANGUAGE_OPTIONS = {SOURCE: "src_lang", TARGET: "tgt_lang"}
ADDED = {SOURCE: "the two language tags and EOS", TARGET: "EOS"}


@dataclass(frozen=True)
class Choice:
    mode: str
    direction: Direction
    preprocess: bool
    extra_tags: tuple[str, ...]
    add_special: bool
    parse_special: bool

    @classmethod
    def of(cls, settings: Settings) -> "Choice":
        rest = dict(settings)
        return cls(direction=Direction(rest.pop("src_lang"), rest.pop("tgt_lang")), **rest)

    @property
    def is_source(self) -> bool:
        return self.mode == SOURCE

    @property
    def language(self) -> Language:
        """What the text is written in."""
        return Language(self.direction.src_lang if self.is_source else self.direction.tgt_lang)

    def following(self, source: bytes) -> tuple["Choice", PastedTags | None]:
        """This choice, with the languages of any tags that the text brings along. A target has none."""
        pasted = pasted_tags(source, self.extra_tags) if self.is_source else None
        return (replace(self, direction=pasted.direction) if pasted else self), pasted


def options_for(default: Direction) -> tuple[Option, ...]:
    return (
        Option(
            "mode",
            "Side",
            "Tokenize as the model's input, or as its output. Each has its own vocabulary.",
            SOURCE,
            (SOURCE, TARGET),
            {SOURCE: "Source", TARGET: "Target"},
            is_mode=True,
        ),
        Option("src_lang", "From", "The language of the source.", default.src_lang),
        Option("tgt_lang", "To", "The language of the target.", default.tgt_lang),
        Option(
            "preprocess",
            "Preprocess",
            "Normalise, split and transliterate first, as IndicTransToolkit's IndicProcessor does.",
            True,
        ),
        Option("extra_tags", "Extra tags", "Further language tags to offer, such as tcy_Knda.", ()),
        options.add_special(ADDED[SOURCE]),
        options.parse_special(default=False),
    )


def revise(current: tuple[Option, ...], dictionary_tags: Iterable[str]) -> tuple[Option, ...]:
    choice = Choice.of({option.name: option.value for option in current})
    labels = {tag: Language(tag).label for tag in (*LANGUAGES, *dictionary_tags, *choice.extra_tags)}
    tags = tuple(sorted(labels, key=labels.__getitem__))

    def revised(option: Option) -> Option:
        if option.name in Direction._fields:
            return replace(option, choices=tags, choice_labels=labels)
        if option.name == "add_special":
            return replace(option, help=options.add_special(ADDED[choice.mode]).help)
        return option

    return tuple(map(revised, current))

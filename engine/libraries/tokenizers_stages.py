"""What the stages of a `tokenizers` pipeline say about how its pieces are spelled and where it may be cut."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from engine.libraries import byte_level

Stage = dict[str, Any]
SEQUENCE_KEYS = ("normalizers", "pretokenizers", "processors", "decoders")
LETTER_BY_LETTER = {
    "BertNormalizer",
    "Precompiled",
    "Lowercase",
    "StripAccents",
    "NFC",
    "NFD",
    "NFKC",
    "NFKD",
}
"""Normalizers that look no further than one letter and its marks."""
BLANK_DROPPERS = {"Whitespace", "WhitespaceSplit", "BertPreTokenizer"}
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
"""The stage that only maps bytes to the alphabet, after a split of another stage's."""


@dataclass(frozen=True)
class Stages:
    """Each stage's configuration, as in `tokenizer.json`, with sequences flattened."""

    normalizers: tuple[Stage, ...]
    pre_tokenizers: tuple[Stage, ...]

    decoders: tuple[Stage, ...]

    @classmethod
    def of(cls, backend: Any) -> "Stages":
        parts = backend.normalizer, backend.pre_tokenizer, backend.decoder
        return cls(
            *(() if part is None else tuple(_flatten(json.loads(part.__getstate__()))) for part in parts)
        )

    @property
    def is_byte_level(self) -> bool:
        return any(stage["type"] == "ByteLevel" for stage in self.normalizers + self.pre_tokenizers)

    @property
    def space_marker(self) -> str:
        """What stands for a space in a piece: usually `▁`."""
        for stage in self.normalizers + self.pre_tokenizers:
            if stage["type"] == "Metaspace":
                return str(stage["replacement"])
        for stage in self.normalizers:
            if stage["type"] == "Replace" and stage["pattern"] == {"String": " "} and stage["content"]:
                return str(stage["content"])
        return " "

    @property
    def adds_prefix(self) -> bool:
        return any(
            stage.get("add_prefix_space") or stage["type"] == "Metaspace" for stage in self.pre_tokenizers
        )

    @property
    def splits_at_spaces(self) -> bool:
        return any(
            stage["type"] in BLANK_DROPPERS
            or (stage["type"] == "Metaspace" and stage["split"])
            or (stage["type"] == "ByteLevel" and stage["use_regex"])
            for stage in self.pre_tokenizers
        )

    @property
    def keeps_words_apart(self) -> bool:
        """Each stage treats a word alike wherever it stands, and the model sees one word at a time."""
        match self.pre_tokenizers:
            case [{"type": first}] | [{"type": first}, {"type": "Metaspace", "prepend_scheme": "always"}]:
                return (
                    first in BLANK_DROPPERS
                    and {stage["type"] for stage in self.normalizers} <= LETTER_BY_LETTER
                )
        return False

    @property
    def changes_letters(self) -> bool:
        """Whether the normalizers do more than put a prefix in front and mark the spaces."""
        marking = {"type": "Replace", "pattern": {"String": " "}, "content": self.space_marker}
        return any(stage["type"] != "Prepend" and stage != marking for stage in self.normalizers)

    @property
    def only_marks_spaces(self) -> bool:
        return not self.changes_letters and all(stage["type"] == "Metaspace" for stage in self.pre_tokenizers)

    def spellings_of(self, pieces: Sequence[str], prefix: str = "", suffix: str = "") -> list[bytes]:
        """`prefix` marks a piece that goes on with a word (`##`), and `suffix` one that ends it (`</w>`)."""
        if prefix:
            pieces = [piece.removeprefix(prefix) or piece for piece in pieces]
        if suffix:
            space = byte_level.piece_of(b" ") if self.is_byte_level else " "
            pieces = [
                piece.removesuffix(suffix) + space if piece.endswith(suffix) else piece for piece in pieces
            ]
        if self.is_byte_level:
            return byte_level.spellings_of(pieces)
        marker = self.space_marker
        return [piece.replace(marker, " ").encode() for piece in pieces]


def split_stage(pattern: str, behavior: str = "Isolated") -> Stage:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": False}


def replace_stage(pattern: str, content: str) -> Stage:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _flatten(stage: Stage) -> Iterator[Stage]:
    if stage["type"] != "Sequence":
        yield stage
    for key in SEQUENCE_KEYS:
        for inner in stage.get(key, ()):
            yield from _flatten(inner)

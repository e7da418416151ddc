"""The unit in which a corpus is counted, and the places in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Offsets, boundaries_of, lengths_of
from engine.chat import Conversation
from engine.corpus.formats.lines import count_lines

SPACE = ord(" ")


@dataclass(frozen=True, order=True)
class Place:
    file: int
    """An index into the corpus's files."""
    position: int
    """Orders the places in a file: a record's index, or a byte offset into a plain text."""
    line: int


@dataclass(frozen=True, eq=False)
class Batch:
    """Records of one file, or one passage of a plain text."""

    file: int
    texts: Sequence[bytes]
    """Valid UTF-8. That of a chat is the text of its messages."""
    positions: Sequence[int]
    lines: Sequence[int]
    chats: Sequence[Conversation] = ()
    language: str = ""
    is_passage: bool = False

    @cached_property
    def joined(self) -> bytes:
        """The texts with a space between each two."""
        return b" ".join(self.texts)

    @cached_property
    def starts(self) -> Offsets:
        """Where each text begins in `joined`, and where one more would."""
        return boundaries_of(lengths_of(self.texts) + 1)

    @property
    def size(self) -> int:
        return len(self.joined) + 1 - len(self.texts) if self.texts else 0

    @cached_property
    def words(self) -> int:
        """Runs of anything but spaces and control characters."""
        solid = np.frombuffer(self.joined, np.uint8) > SPACE
        return int(np.count_nonzero(solid[1:] > solid[:-1])) + int(solid[:1].sum())

    def place(self, index: int) -> Place:
        return Place(self.file, self.positions[index], self.lines[index])

    def place_at(self, byte_offset: int) -> Place:
        """Of a byte in `joined`."""
        if self.is_passage:
            line = self.lines[0] + count_lines(self.joined, byte_offset)
            return Place(self.file, self.positions[0] + byte_offset, line)
        return self.place(int(self.starts.searchsorted(np.int32(byte_offset), "right")) - 1)

    def only(self, indices: Sequence[int]) -> "Batch":
        if len(indices) == len(self.texts):
            return self
        columns: tuple[Sequence[Any], ...] = self.texts, self.positions, self.lines, self.chats
        texts, positions, lines, chats = (column and [column[i] for i in indices] for column in columns)
        return replace(self, texts=texts, positions=positions, lines=lines, chats=chats)

    def followed_by(self, text: bytes) -> "Batch":
        """The passage after this one."""
        end = self.place_at(len(self.joined))
        return replace(self, texts=[text], positions=[end.position], lines=[end.line])


def before_the_text(file: int) -> Batch:
    """The empty passage that a plain text's first one follows."""
    return Batch(file, [b""], [0], [1], is_passage=True)

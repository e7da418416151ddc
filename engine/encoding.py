"""A tokenized text: all that a view, an analysis or an export needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from engine.arrays import Flags, Ids, Integers, Offsets, count_below
from engine.options import Value
from engine.vocabulary import Token, Vocabulary

IGNORED_ID = -100
"""The label that training skips."""


class Layer(StrEnum):
    """The names of an encoding's layers. Each is an array with one row for each token."""

    MESSAGE = "message"
    """The index of the chat message that the token came from, or -1 for the template."""
    LOSS = "loss"
    """1 where training learns from the token."""
    ATTENTION = "attention"
    TYPE_ID = "type_id"
    POSITION = "position"
    """Three columns: time, row and column."""


@dataclass(frozen=True)
class Note:
    """Something that the user should know about a tokenizer or an encoding."""

    message: str
    tokens: range | None = None
    """The indices of the tokens concerned."""
    remedy: Mapping[str, Value] = field(default_factory=dict)
    """Options to offer, under the caption `remedy_label`."""
    remedy_label: str = ""
    automatic: bool = False
    """The encoding already follows the remedy, so controls should take it over without asking."""
    further: tuple[range, ...] = ()
    """Other tokens that the same message is about."""


@dataclass(frozen=True, eq=False, repr=False)
class Encoding:
    """Token `i` has the id `ids[i]` and stands for `source[starts[i]:ends[i]]`.

    Spans never overlap or run backwards. Source that none covers was dropped. An inserted token is
    empty, and so is each but the first of several tokens that one rewritten stretch became.
    """

    source: bytes
    ids: Ids
    starts: Offsets
    ends: Offsets
    inserted: Flags
    vocabulary: Vocabulary
    aligned: bool = True
    """If false, the tokens could not be matched to the source, and all spans are empty."""
    provisional: bool = False
    """An early look at the beginning of a long text. `source` is that beginning alone."""
    layers: Mapping[str, Integers] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    made_by: object = None
    """Tells `Tokenizer.encode` whether it may reuse these tokens."""
    message_names: tuple[str, ...] = ()
    """What to call each value of the message layer, such as its role."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Encoding of {len(self.source):,} bytes in {len(self):,} tokens>"

    def token(self, index: int) -> Token:
        return self.vocabulary.get(self.ids[index])

    def covered(self, index: int) -> bytes:
        """The source under a token."""
        return self.source[self.starts[index] : self.ends[index]]

    def offset_before(self, index: int) -> int:
        """Where in the source the tokens before this one end."""
        return int(self.ends[index - 1]) if index else 0

    def tokens_in(self, byte_start: int, byte_end: int) -> range:
        """The indices of the tokens that overlap this stretch of the source."""
        first = count_below(self.ends, byte_start + 1)
        return range(first, max(first, count_below(self.starts, byte_end)))

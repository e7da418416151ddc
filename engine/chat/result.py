"""What encoding a chat gives."""

from dataclasses import dataclass
from enum import Enum, auto

from engine.arrays import count_below
from engine.chat.formats import Span
from engine.chat.pictures import Picture
from engine.encoding import Encoding, Note


class Concern(Enum):
    DOUBLED_BOS = auto()
    END_OF_TURN = auto()
    CONTROL_TOKEN = auto()
    LOST_CONTENT = auto()
    NOT_A_PREFIX = auto()
    MASK = auto()
    PICTURE = auto()
    INEXACT = auto()


@dataclass(frozen=True, kw_only=True)
class Finding(Note):
    concern: Concern


@dataclass(frozen=True)
class Grid:
    """What an image processor makes of a picture."""

    width: int
    height: int
    """The size that it is resized to, in pixels."""
    patch: int
    """The side of a patch or tile, in pixels."""
    shape: tuple[int, int, int]
    """Patches in time, in rows and in columns."""
    merge: int | None
    """Patches along the side of a token. None for tiles, which all share one token."""
    pixel_limits: tuple[int, int] | None

    @property
    def token_count(self) -> int:
        frames, rows, columns = self.shape
        return frames * rows * columns // self.merge**2 if self.merge else 1


@dataclass(frozen=True)
class PlacedPicture:
    picture: Picture
    grid: Grid | None = None
    """None if its cost is not known."""
    tokens: range = range(0)


@dataclass(frozen=True, eq=False, repr=False)
class ChatEncoding(Encoding):
    turns: tuple[range, ...] = ()
    """The tokens of each message with its header and its end. Together they are all tokens, in order."""
    end_of_turn: int | None = None
    """The id that ends the assistant's turn."""
    mask_is_derived: bool = True
    """The template has no generation tags to give the loss mask."""
    pictures: tuple[PlacedPicture, ...] = ()


def tokens_of(encoding: Encoding, span: Span) -> range:
    """The tokens that overlap a span, with the empty ones that belong to them."""
    overlapping = encoding.tokens_in(*span)
    if not overlapping or span[0] == span[1]:
        return range(overlapping.start, overlapping.start)
    first = overlapping.start
    stop = max(overlapping.stop, count_below(encoding.ends, span[1] + 1))
    # A dummy prefix goes with the text after it.
    while first and encoding.inserted[first - 1]:
        first -= 1
    while stop > overlapping.stop and encoding.inserted[stop - 1]:
        stop -= 1
    return range(first, stop)

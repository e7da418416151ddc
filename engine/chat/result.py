"""What encoding a chat gives."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice

from engine.arrays import count_below
from engine.chat.pictures import Picture
from engine.chat.rendering import Span
from engine.encoding import Encoding, Layer, Note
from engine.wording import counted

MOST_PLACES = 200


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

    @classmethod
    def at(cls, places: Iterable[range], message: str, concern: Concern) -> "Finding":
        some = tuple(islice(filter(None, places), MOST_PLACES))
        return cls(message, some[0] if some else None, further=some[1:], concern=concern)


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

    def facts(self) -> list[str]:
        """Its cost first."""
        if not (grid := self.grid) or not (size := self.picture.size):
            return []
        shape, unit = (grid.shape, "patches") if grid.merge else (grid.shape[1:], "tiles")
        return [
            counted(grid.token_count, "token"),
            f"{size[0]} × {size[1]} resized to {grid.width} × {grid.height}",
            f"{' × '.join(map(str, shape))} {unit} of {grid.patch} pixels",
            *([f"{grid.merge} × {grid.merge} patches to a token"] if grid.merge else []),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class ChatEncoding(Encoding):
    turns: tuple[range, ...] = ()
    """The tokens of each message with its header and its end. Together they are all tokens, in order."""
    end_of_turn: int | None = None
    """The id that ends the assistant's turn."""
    mask_is_derived: bool = True
    """The template has no generation tags to give the loss mask."""
    pictures: tuple[PlacedPicture, ...] = ()

    def noting(self, message: str, concern: Concern, tokens: range | None = None) -> "ChatEncoding":
        return replace(self, notes=(*self.notes, Finding(message, tokens or None, concern=concern)))

    def mask_in_words(self) -> str:
        learned = int(self.layers[Layer.LOSS].sum()) if Layer.LOSS in self.layers else 0
        name = "Derived loss mask" if self.mask_is_derived else "Loss mask of the generation tags"
        return f"{name}: {learned:,} of {len(self):,} tokens"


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

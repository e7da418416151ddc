"""The sides of a comparison, and the numbers that stand beside each."""

from dataclasses import dataclass

import numpy as np

from engine import jobs
from engine.compare.differences import Differences
from engine.display import visible_bytes
from engine.encoding import Encoding
from engine.errors import InspectorError
from engine.pasted import Listing, Pasted
from engine.round_trip import Departure, first_departure
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind
from engine.wording import counted

LETTERS = "ABCDEF"
"""What the sides are called. There are no more of them than this."""
COUNTED_AT_ONCE = 1 << 17
HEADINGS = ("Tokens", "Bytes a token", "Unknown", "Byte tokens", "Dropped", "Round trip")


@dataclass(frozen=True, eq=False)
class Side:
    tokenizer: Tokenizer
    """For pasted ids, the one whose vocabulary they are read in."""
    encoding: Encoding
    pasted_from: str = ""
    """Where the ids came from, if the tokenizer did not make them."""

    @property
    def name(self) -> str:
        return self.pasted_from or self.tokenizer.name

    @property
    def maker(self) -> str:
        return f"in the vocabulary of {LETTERS[0]}" if self.pasted_from else maker_of(self.tokenizer)


@dataclass(frozen=True, eq=False)
class PastedIds:
    name: str
    listing: Listing

    def __post_init__(self) -> None:
        if not len(self.listing.ids):
            raise InspectorError(f"{self.name}: there are no ids. Give them as your program printed them.")

    def beside(self, lead: Tokenizer) -> Side:
        return Side(lead, Pasted(self.listing).encode(lead), self.name)


@dataclass(frozen=True)
class Counts:
    tokens: int
    source_bytes: int
    unknown: int
    byte_tokens: int
    dropped_bytes: int | None
    """None for pasted ids, and for tokens that could not be matched to the source."""

    @property
    def bytes_per_token(self) -> float | None:
        return self.source_bytes / self.tokens if self.tokens else None

    def in_words(self) -> tuple[str, ...]:
        """One for each of `HEADINGS` but the round trip."""
        ratio, dropped = self.bytes_per_token, self.dropped_bytes
        return (
            f"{self.tokens:,}",
            "–" if ratio is None else f"{ratio:.2f}",
            f"{self.unknown:,}",
            f"{self.byte_tokens:,}",
            "–" if dropped is None else counted(dropped, "byte") if dropped else "0",
        )


@dataclass(frozen=True)
class RoundTrip:
    departure: Departure | None

    def __str__(self) -> str:
        return f"differs at byte {self.departure.byte_offset:,}" if self.departure else "exact"

    @property
    def detail(self) -> str:
        if not (departure := self.departure):
            return "Decoding the ids gives the text back."
        expected, decoded = visible_bytes(departure.expected), visible_bytes(departure.decoded)
        return f"The text goes on: {expected}\nDecoding gives: {decoded}"


def maker_of(tokenizer: Tokenizer) -> str:
    """The library and its version, with the file that it reads where there is a choice."""
    library, chosen = tokenizer.blueprint.library, tokenizer.files.chosen
    has_choice = chosen and len(tokenizer.readings) > 1 and not tokenizer.name.endswith(chosen)
    return f"{chosen} by {library}" if has_choice else library


def count(side: Side) -> Counts:
    encoding = side.encoding
    unknown = byte_tokens = covered = 0
    for first in range(0, len(encoding), COUNTED_AT_ONCE):
        jobs.checkpoint()
        some = slice(first, first + COUNTED_AT_ONCE)
        kinds = encoding.vocabulary.kinds_of(encoding.ids[some])
        unknown += int(np.count_nonzero(kinds == Kind.UNKNOWN.code))
        byte_tokens += int(np.count_nonzero(kinds == Kind.BYTE.code))
        covered += int((encoding.ends[some] - encoding.starts[some]).sum(dtype=np.int32))
    dropped = len(encoding.source) - covered if encoding.aligned and not side.pasted_from else None
    return Counts(len(encoding), len(encoding.source), unknown, byte_tokens, dropped)


def round_trip(side: Side) -> RoundTrip | None:
    """Pasted ids came from no known text, and so have none."""
    return None if side.pasted_from else RoundTrip(first_departure(side.tokenizer, side.encoding))


def verdict(found: Differences) -> str:
    if found.identical:
        return "Identical"
    return counted(len(found), "difference") if len(found) else "Same boundaries, other ids"

"""An explanation, as data. Its labels and parts are fit to show: blanks and controls are visible in them."""

from dataclasses import dataclass
from enum import StrEnum


class StageName(StrEnum):
    TYPED = "As typed"
    REWRITTEN = "Rewritten"
    NORMALIZED = "Normalised"
    PRE_TOKENIZED = "Pre-tokenized"
    PIECES = "Pieces"


@dataclass(frozen=True)
class Stage:
    """The word after one stage. A stage that the tokenizer does not have is left out."""

    name: StageName
    parts: tuple[str, ...]
    """An ellipsis at either end says that the part goes on beyond the word."""


@dataclass(frozen=True)
class Step:
    """A merge with its two halves, a match with the longer tries before it, or a piece with its score."""

    piece: str
    label: str
    """The piece, or its text where the piece is in a byte alphabet."""
    outcome: str = ""
    value: float | None = None
    """The rank or the score that `outcome` names."""
    parts: tuple["Step", ...] = ()


@dataclass(frozen=True)
class Account:
    """How one token came to be."""

    index: int
    step: Step
    """Where the replay ended."""
    reason: str


@dataclass(frozen=True)
class Explanation:
    tokens: range
    """The indices of the word's tokens. There is one of `accounts`, and one of the pieces, for each."""
    stages: tuple[Stage, ...]
    method: str
    """How the model works, in a sentence."""
    accounts: tuple[Account, ...]
    remarks: tuple[str, ...] = ()

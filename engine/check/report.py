"""What checking gives."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from engine import utf8
from engine.display import visible
from engine.options import Value

SHOWN_CHARACTERS = 160
CONTEXT_BYTES = 400


class Status(StrEnum):
    """The worst first."""

    label: str

    FAIL = "fail", "Fails"
    WARN = "warn", "Warns"
    PASS = "pass", "Passes"
    NOT_APPLICABLE = "not_applicable", "Does not apply"

    def __new__(cls, name: str, label: str = "") -> "Status":
        member = str.__new__(cls, name)
        member._value_, member.label = name, label
        return member


@dataclass(frozen=True)
class Example:
    """A text on which a finding can be seen."""

    source: bytes
    marked_bytes: range = range(0)
    options: Mapping[str, Value] = field(default_factory=dict)
    """What must be set for that."""
    other_reading: str = ""
    """The reading to compare with."""

    @classmethod
    def around(cls, before: str, marked: str, after: str = "", **options: Value) -> "Example":
        byte_start = len(before.encode())
        marked_bytes = range(byte_start, byte_start + len(marked.encode()))
        return cls(f"{before}{marked}{after}".encode(), marked_bytes, options)

    @classmethod
    def within(cls, text: bytes, marked_bytes: range) -> "Example":
        """A stretch of a text of any length, with enough around it to be tokenized as it was there."""
        byte_start = utf8.character_start(text, max(0, marked_bytes.start - CONTEXT_BYTES))
        marked = marked_bytes[:CONTEXT_BYTES]
        byte_end = utf8.character_start(text, marked.start + len(marked) + CONTEXT_BYTES)
        first = marked.start - byte_start
        return cls(text[byte_start:byte_end], range(first, first + len(marked)))

    @property
    def excerpt(self) -> str:
        """One visible line, from a little before the mark."""
        before = self.source[: self.marked_bytes.start].decode(errors="ignore")
        text, first = self.source.decode(), max(0, len(before) - SHOWN_CHARACTERS // 2)
        last = first + SHOWN_CHARACTERS
        return "…" * (first > 0) + visible(text[first:last]) + "…" * (last < len(text))


@dataclass(frozen=True)
class Finding:
    status: Status
    problem: str
    """What goes wrong for the user."""
    fix: str
    """What to change."""
    example: Example | None = None


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Outcome:
    summary: str
    """What was looked at and seen, whether or not anything is wrong."""
    findings: Sequence[Finding] = ()
    table: Table | None = None


class NotApplicable(Exception):
    """Raised by a check, with the reason."""


@dataclass(frozen=True)
class Check:
    name: str
    """For scripts: it never changes."""
    title: str


@dataclass(frozen=True)
class Result:
    check: Check
    status: Status
    summary: str
    findings: Sequence[Finding] = ()
    table: Table | None = None


@dataclass(frozen=True)
class Report:
    name: str
    source: str
    reading: str
    library: str
    text_bytes: int
    """How much of the user's own text was tried."""
    results: tuple[Result, ...]

    @property
    def status(self) -> Status:
        return worst(result.status for result in self.results)

    @property
    def verdict(self) -> str:
        """Such as "1 fails, 3 warn, 9 pass"."""
        counts = Counter(result.status for result in self.results)
        return ", ".join(
            f"{counts[status]} {status.label.lower() if counts[status] == 1 else plural}"
            for status, plural in zip(Status, ("fail", "warn", "pass", "do not apply"), strict=True)
            if counts[status]
        )


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=list(Status).index, default=Status.PASS)

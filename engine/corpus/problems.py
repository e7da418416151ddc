"""What could not be counted."""

from dataclasses import dataclass, field

MAX_LISTED = 1000


@dataclass(frozen=True)
class Problem:
    file: str
    line: int | None
    """In a Parquet file, the row. None if the whole file is meant."""
    message: str

    def __str__(self) -> str:
        return f"{self.file}{'' if self.line is None else f', line {self.line:,}'}: {self.message}"


@dataclass
class Problems:
    """All are counted. Only the first are kept, and those about whole files, which no flood should hide."""

    listed: list[Problem] = field(default_factory=list)
    count: int = 0

    def add(self, problem: Problem) -> None:
        self.count += 1
        if len(self.listed) < MAX_LISTED or problem.line is None:
            self.listed.append(problem)

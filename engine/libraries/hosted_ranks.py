"""Ranks with a split pattern of unknown origin. It may backtrack for ever, so the host runs it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from engine.arrays import Ids
from engine.errors import InspectorError
from engine.host import JobFailed
from engine.host.process import HostTooSlow
from engine.host.staging import StagedFolder

FILE = "ranks"
PATTERN_SECONDS = 10.0
SLOWEST_BYTES_A_SECOND = 200_000


class HostedRanks:
    def __init__(self, rank_file: Callable[[], bytes], specials: Mapping[str, int], pattern: str) -> None:
        self._rank_file, self._specials, self._pattern = rank_file, dict(specials), pattern

    def encode(self, texts: Sequence[bytes], parse_special: bool) -> list[Ids]:
        try:
            rows = self._folder.host.ask(
                "split_patterns.encode",
                time_limit=PATTERN_SECONDS + sum(map(len, texts)) // SLOWEST_BYTES_A_SECOND,
                path=str(self._folder.path / FILE),
                pattern=self._pattern,
                specials=self._specials,
                texts=list(map(bytes.decode, texts)),
                parse_special=parse_special,
            )
        except HostTooSlow:
            raise InspectorError(
                "The split pattern was stopped, as it takes too long on this text. Look for a repeat inside "
                "a repeat, or one that runs far ahead and then fails."
            ) from None
        except JobFailed as error:
            raise InspectorError(
                f"tiktoken cannot split this text with that pattern: {_cause(error)}"
            ) from None
        return [np.array(row, np.int32) for row in rows]

    @cached_property
    def _folder(self) -> StagedFolder:
        return StagedFolder("ranks", {FILE: self._rank_file()}, trusted=False)


def _cause(error: JobFailed) -> str:
    if "slice of length 0" in str(error):
        return "it matches an empty stretch. Make each alternative take at least one character."
    return str(error)

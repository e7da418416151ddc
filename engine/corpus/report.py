"""The result of counting a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.corpus.files import CorpusFile
from engine.corpus.problems import Problems
from engine.corpus.source import Method
from engine.corpus.tally import Tally


@dataclass(frozen=True, eq=False)
class Report:
    files: Sequence[CorpusFile]
    method: Method
    tallies: Sequence[Tally]
    """One for each tokenizer, in the order given."""
    languages: Sequence[str]
    """For each file, the language of its records or the script of its text."""
    fields: Sequence[str]
    """The fields that could be counted, those that were first."""
    problems: Problems
    notes: Sequence[str]
    """What was guessed about the files."""
    sampled_share: float
    """The part of the text that the list of words comes from."""

    @property
    def is_empty(self) -> bool:
        return not any(tally.total.records for tally in self.tallies)

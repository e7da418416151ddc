"""Counting a corpus: one thread reads and adds up, while the others tokenize."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from engine import jobs, waiting
from engine.corpus.batches import Batch
from engine.corpus.encoding import Encoded, encode_batch
from engine.corpus.files import CorpusFile, find_files
from engine.corpus.labels import labels_of
from engine.corpus.languages import Languages
from engine.corpus.long_texts import count_long_text
from engine.corpus.problems import Problem, Problems
from engine.corpus.records import read_batches
from engine.corpus.report import Report
from engine.corpus.source import Method, Source, check_charset
from engine.corpus.tally import Cost, Tally
from engine.corpus.words import Sample, worst_splits
from engine.errors import Cancelled, InspectorError
from engine.tokenizer import Tokenizer

AS_FOUND = Method()
INEXACT = (
    "{} has no safe place to cut {}, which is too long to hold. "
    "It is counted in parts, so the count may be off by a few tokens."
)
MISFIT = "Other options may suit {} better on {}. {}"
REVIEWED_FILES, REVIEWED_BYTES = 100, 2000
Task = tuple[Tally, Batch]


def count(paths: Sequence[Path], tokenizers: Sequence[Tokenizer], method: Method = AS_FOUND) -> Report:
    """Count these files, and those in these folders. What cannot be read is listed in the report."""
    check_charset(method)
    with waiting.Cores() as cores:
        counting = _Counting(find_files(paths), tokenizers, method, partial(cores.begin, _encode))
        with jobs.job(jobs.unreported):
            return counting.run()


def _encode(task: Task) -> Encoded:
    tally, batch = task
    return encode_batch(tally.tokenizer, tally.loss_finder, batch)


class _Counting:
    def __init__(
        self,
        files: list[CorpusFile],
        tokenizers: Sequence[Tokenizer],
        method: Method,
        begin: Callable[[Task], Future[Encoded]],
    ) -> None:
        self._files, self._method, self._begin = files, method, begin
        self._tallies = list(map(Tally, tokenizers, labels_of(tokenizers)))
        self._problems, self._sample, self._languages = Problems(), Sample(), Languages(len(files))
        self._notes: list[str] = []
        self._misfits: set[str] = set()
        self._fields: Counter[str] = Counter()
        self._refusals: set[Problem] = set()
        self._running: deque[tuple[Tally, str, Future[Encoded]]] = deque()
        self._bytes_done, self._bytes = 0, sum(file.size for file in files)
        # The tokenizers' own progress is silenced, so ours goes out in the caller's context.
        self._caller = copy_context()

    def run(self) -> Report:
        for index, file in enumerate(self._files):
            source = Source(file, self._method, self._problems)
            self._count_file(index, source)
            self._notes += source.notes
            if source.fields:
                self._fields.update({**dict.fromkeys(source.fields.names, 0), source.fields.name: 1})
            self._bytes_done += file.size
        self._collect(leave=0)
        words = self._sample.words()
        for tally in self._tallies:
            tally.splits = worst_splits(tally.tokenizer, words)
            blamed = tally.loss_finder.to_blame(list(tally.losses.values()))
            tally.losses = {(loss.character, loss.fate): loss for loss in blamed}
        self._problems.listed.sort(key=lambda problem: (problem.file, problem.line or 0))
        return Report(
            self._files,
            self._method,
            self._tallies,
            self._languages.by_file,
            [name for name, _ in self._fields.most_common() if name],
            self._problems,
            list(dict.fromkeys(self._notes)),
            self._sample.share,
        )

    def _count_file(self, index: int, source: Source) -> None:
        batches = read_batches(source, index)
        first = list(islice(batches, 2))
        if first and index < REVIEWED_FILES:
            self._review(first[0], source)
        batches = self._sampled(chain(first, batches))
        if len(first) == 2 and first[0].is_passage:
            self._count_long_text(first[0], source, batches)
            return
        for batch in batches:
            language = self._languages.of(batch)
            for tally in self._tallies:
                self._running.append((tally, language, self._begin((tally, batch))))
                self._collect(leave=2 * waiting.CORES)
            self._advance(source, source.share_read)

    def _review(self, batch: Batch, source: Source) -> None:
        """Options that do not fit a file, such as another language, would make a tokenizer look costly."""
        beginning = batch.joined[:REVIEWED_BYTES].decode(errors="ignore")
        for tally in self._tallies:
            if (review := tally.tokenizer.pipeline.review) and tally.label not in self._misfits:
                try:
                    notes = review(tally.tokenizer.encode(beginning))
                except Cancelled:
                    raise
                except InspectorError:
                    continue  # The count itself lists what a tokenizer refuses.
                if misfit := next((note for note in notes if note.remedy and not note.automatic), None):
                    self._misfits.add(tally.label)
                    self._notes.append(MISFIT.format(tally.label, source.file.name, misfit.message))

    def _sampled(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._sample.add(batch)
            yield batch

    def _collect(self, leave: int) -> None:
        while len(self._running) > leave:
            tally, language, future = self._running.popleft()
            encoded = waiting.finish(future)
            batch = encoded.batch
            for line, reason in encoded.refusals:
                self._refuse(tally, batch.file, line, reason)
            if batch.texts:
                tally.specials.add(batch)
                tally.add_cost(batch.file, language, Cost(len(batch.texts), batch.size, batch.words))
                tally.add_ids(batch.file, language, encoded.ids)
                tally.add_losses(encoded.losses)
                tally.lengths.add(batch, np.diff(encoded.boundaries))

    def _count_long_text(self, first: Batch, source: Source, passages: Iterator[Batch]) -> None:
        """The file is read once for each tokenizer, which costs less than holding it for the slowest."""
        self._collect(leave=0)
        language = self._languages.of(first)
        for turn, tally in enumerate(self._tallies):
            if turn:
                source = Source(source.file, self._method)
                passages = read_batches(source, first.file)
            try:
                for is_exact in count_long_text(tally, first.file, language, passages):
                    self._advance(source, (turn + source.share_read) / len(self._tallies))
                    if not is_exact:
                        self._notes.append(INEXACT.format(tally.label, source.file.name))
            except Cancelled:
                raise
            except InspectorError as error:
                self._refuse(tally, first.file, None, f"{error} Only part of the file is counted.")

    def _refuse(self, tally: Tally, file: int, line: int | None, reason: str) -> None:
        problem = Problem(self._files[file].name, line, f"Not counted for {tally.label}. {reason}")
        if problem not in self._refusals:
            self._problems.add(problem)
        if line is None:
            self._refusals.add(problem)

    def _advance(self, source: Source, share: float) -> None:
        self._caller.run(jobs.report, self._bytes_done + round(share * source.file.size), self._bytes)

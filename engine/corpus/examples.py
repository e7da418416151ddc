"""From a finding back to the record that it came from. Reports hold places, and no text."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import regex

from engine import jobs
from engine.chat import Conversation
from engine.corpus.batches import Batch, Place
from engine.corpus.encoding import encode_batch
from engine.corpus.records import read_batches
from engine.corpus.report import Report
from engine.corpus.source import Source
from engine.corpus.tally import Tally
from engine.errors import InspectorError


@dataclass(frozen=True)
class Lead:
    """Points to the first record, from a place on, that has what is asked for."""

    place: Place
    text: bytes = b""
    is_word: bool = False
    token_id: int | None = None
    beyond: int | None = None
    """To mark the text after so many tokens."""


@dataclass(frozen=True)
class Example:
    text: bytes
    """A record, or a passage of a long text."""
    marked_bytes: range
    chat: Conversation | None


def find_example(report: Report, tally: Tally, lead: Lead) -> Example:
    """Reads the file again."""
    for batch in _batches_from(report, lead.place, only_its_file=lead.token_id is None):
        with jobs.job(jobs.unreported):
            if example := _example_in(batch, tally, lead):
                return example
    name = report.files[lead.place.file].name
    raise InspectorError(f"The example is no longer in {name}. If the file has changed, count it again.")


def _batches_from(report: Report, place: Place, *, only_its_file: bool) -> Iterator[Batch]:
    for index in range(place.file, place.file + 1 if only_its_file else len(report.files)):
        source = Source(report.files[index], report.method)
        for batch in read_batches(source, index):
            jobs.report(round(1000 * source.share_read), 1000)
            end = batch.positions[-1] + (max(0, batch.size - 1) if batch.is_passage else 0)
            if index > place.file or end >= place.position:
                yield batch


def _example_in(batch: Batch, tally: Tally, lead: Lead) -> Example | None:
    if lead.token_id is not None:
        return _with_token(batch, tally, lead.token_id)
    if lead.beyond is not None and lead.place.position not in batch.positions:
        return None
    skipped_bytes = max(0, lead.place.position - batch.positions[0]) if batch.is_passage else 0
    for index, text in enumerate(batch.texts):
        is_due = batch.is_passage or batch.positions[index] >= lead.place.position
        if is_due and (marked := _find(text, lead, skipped_bytes)) is not None:
            if lead.beyond is not None and not batch.chats:
                starts = tally.tokenizer.encode(text).starts[lead.beyond :]
                marked = range(starts[0], len(text)) if len(starts) else marked
            return _example(batch, index, marked)
    return None


def _find(text: bytes, lead: Lead, byte_start: int) -> range | None:
    if (start := text.find(lead.text, byte_start)) < 0:
        return None
    if lead.is_word:
        whole_word = rf"(?<![\p{{L}}\p{{M}}]){regex.escape(lead.text.decode())}(?![\p{{L}}\p{{M}}])"
        if not (match := regex.search(whole_word, characters := text.decode())):
            return None
        start = len(characters[: match.start()].encode())
    return range(start, start + len(lead.text))


def _with_token(batch: Batch, tally: Tally, token_id: int) -> Example | None:
    encoded = encode_batch(tally.tokenizer, tally.loss_finder, batch)
    if not len(found := np.flatnonzero(encoded.ids == token_id)):
        return None
    index = int(encoded.boundaries.searchsorted(found[0], "right")) - 1
    if batch.chats:
        return _example(encoded.batch, index, range(0))
    encoding, token = tally.tokenizer.encode(encoded.batch.texts[index]), found[0] - encoded.boundaries[index]
    return _example(encoded.batch, index, range(encoding.starts[token], encoding.ends[token]))


def _example(batch: Batch, index: int, marked: range) -> Example:
    return Example(batch.texts[index], marked, batch.chats[index] if batch.chats else None)

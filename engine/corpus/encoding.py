"""The ids of a batch's records. This is the part of counting that runs on every core."""

from dataclasses import dataclass

from engine.arrays import Ids, Offsets, flattened
from engine.chat import Chat, encode_many
from engine.corpus.batches import Batch
from engine.corpus.losses import LossFinder, Sighting
from engine.errors import Cancelled, InspectorError
from engine.tokenizer import Tokenizer

CHATS_AT_ONCE = 256


@dataclass(frozen=True)
class Encoded:
    batch: Batch
    """Less the records that the tokenizer refused."""
    ids: Ids
    boundaries: Offsets
    losses: list[Sighting]
    refusals: list[tuple[int | None, str]]
    """The line of each of those records, or None for all of them, and why."""


def encode_batch(tokenizer: Tokenizer, finder: LossFinder, batch: Batch) -> Encoded:
    try:
        if not batch.chats:
            ids, boundaries = tokenizer.encode_ids(batch.texts)
            return Encoded(batch, ids, boundaries, finder.in_records(batch, ids, boundaries), [])
        return _sifted(finder, batch, _chats(tokenizer, batch))
    except Cancelled:
        raise
    except InspectorError as error:
        if batch.chats:
            return Encoded(batch.only([]), *flattened([]), [], [(None, str(error))])
        return _sifted(finder, batch, [_alone(tokenizer, text) for text in batch.texts])


def _chats(tokenizer: Tokenizer, batch: Batch) -> list[Ids | InspectorError]:
    chats = list(map(Chat, batch.chats))
    groups = (chats[first : first + CHATS_AT_ONCE] for first in range(0, len(chats), CHATS_AT_ONCE))
    return [result for group in groups for result in encode_many(tokenizer, group)]


def _alone(tokenizer: Tokenizer, text: bytes) -> Ids | InspectorError:
    try:
        return tokenizer.encode(text).ids
    except Cancelled:
        raise
    except InspectorError as error:
        return error


def _sifted(finder: LossFinder, batch: Batch, results: list[Ids | InspectorError]) -> Encoded:
    good = {index: ids for index, ids in enumerate(results) if not isinstance(ids, InspectorError)}
    refusals = [(batch.lines[index], str(error)) for index, error in enumerate(results) if index not in good]
    kept = batch.only(list(good))
    return Encoded(kept, *flattened(list(good.values())), finder.in_texts(kept), list(refusals))

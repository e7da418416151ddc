"""What the user should know about pasted ids."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import Flags
from engine.display import visible_piece
from engine.encoding import IGNORED_ID, Layer, Note
from engine.pasted.drift import MAX_DRIFTS, Drift
from engine.pasted.listing import Listing
from engine.tokenizer import Tokenizer
from engine.vocabulary import Vocabulary
from engine.wording import counted, first_few

GLM_OFFSET = 20_000
QUOTED_TOKENS = 6


def review(tokenizer: Tokenizer, listing: Listing) -> tuple[Note, ...]:
    remarks = map(Note, listing.remarks)
    return (*remarks, *_outsiders(tokenizer, listing), *_glm_offset(tokenizer, listing), *_masks(listing))


def drift_note(drifts: Sequence[Drift], listing: Listing, vocabulary: Vocabulary) -> Note:
    first, *others = (marked_tokens(drift, len(listing.ids)) for drift in drifts)
    example = describe_drift(drifts[0], listing, vocabulary)
    where = f"in {count_places(drifts)}. First, " if others else "in one place: "
    message = f"Drift: encoding the decoded text gives other ids {where}{example}."
    return Note(message, first, further=tuple(others))


def count_places(drifts: Sequence[Drift]) -> str:
    return f"{len(drifts):,} or more places" if len(drifts) >= MAX_DRIFTS else counted(len(drifts), "place")


def describe_drift(drift: Drift, listing: Listing, vocabulary: Vocabulary) -> str:
    def quoted(ids: Sequence[int]) -> str:
        pieces = [f"{visible_piece(vocabulary.pieces[i])} ({i})" for i in ids[:QUOTED_TOKENS]]
        return first_few(pieces, len(ids)) or "nothing"

    pasted = listing.ids[drift.tokens.start : drift.tokens.stop][: QUOTED_TOKENS + 1].tolist()
    return f"at token {drift.tokens.start:,}, {quoted(pasted)} becomes {quoted(drift.ids)}"


def marked_tokens(drift: Drift, count: int) -> range:
    """Where ids are only added, their neighbour stands for the place."""
    neighbour = min(drift.tokens.start, count - 1)
    return drift.tokens or range(neighbour, neighbour + 1)


def _first(flags: Flags) -> range:
    index = int(flags.argmax())
    return range(index, index + 1)


def _outsiders(tokenizer: Tokenizer, listing: Listing) -> Iterator[Note]:
    ids, vocabulary = listing.ids, tokenizer.vocabulary
    is_outside = ~vocabulary.holds(ids) & (ids != IGNORED_ID)
    if count := np.count_nonzero(is_outside):
        first = _first(is_outside)
        which = f"The id {ids[first.start]} " + (f"and {count - 1:,} more are" if count > 1 else "is")
        yield Note(
            f"{which} outside the vocabulary of {tokenizer.name}, which runs from 0 to "
            f"{len(vocabulary) - 1}. Is this the tokenizer that made the ids?",
            first,
        )


def _glm_offset(tokenizer: Tokenizer, listing: Listing) -> Iterator[Note]:
    if "GLM" not in tokenizer.blueprint.family:
        return
    # The unknown token is the first after the images.
    ids, offset = listing.ids, tokenizer.roles["UNK"]
    # GLM-130B pads with 0, which is an image's id too.
    if (is_image := (ids > 0) & (ids < offset)).any():
        message = f"GLM's ids below {offset:,} stand for images. If these came from the bare SentencePiece "
        yield Note(f"{message}model, add the offset of {offset:,} to each.", _first(is_image))
    elif (is_beyond := ids >= len(tokenizer.vocabulary)).any():
        cause = "may have been added twice" if offset else "is not in this one: subtract it"
        yield Note(
            f"Some GLM tokenizers add {GLM_OFFSET:,} to each id. That offset {cause}.", _first(is_beyond)
        )


def _masks(listing: Listing) -> Iterator[Note]:
    loss, attention = listing.layers.get(Layer.LOSS), listing.layers.get(Layer.ATTENTION)
    if not len(listing.ids):
        return
    if attention is not None and not attention.any():
        yield Note("The attention mask is 0 everywhere, so the model sees nothing and has nothing to learn.")
    if loss is None:
        return
    learned_by_row = np.diff(np.concatenate([[0], np.cumsum(loss)])[listing.boundaries])
    if not learned_by_row.any():
        yield Note("Every token is masked out of the loss, so there is nothing to learn.")
    elif len(idle := np.flatnonzero(learned_by_row == 0)):
        rows = f"row {idle[0] + 1:,}" + (f" and in {len(idle) - 1:,} more" if len(idle) > 1 else "")
        tokens = range(*listing.boundaries[idle[0] : idle[0] + 2].tolist())
        yield Note(f"Every token is masked out of the loss in {rows}, with nothing to learn there.", tokens)
    if attention is not None and (is_padding := (loss != 0) & (attention == 0)).any():
        yield Note("The loss is taken on padding, where the attention mask is 0.", _first(is_padding))

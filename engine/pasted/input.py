"""Pasted ids as an input: their tokens, their text and their drift."""

from dataclasses import dataclass, replace

import numpy as np

from engine import jobs, utf8
from engine.alignment.matching import Matcher
from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from engine.arrays import Offsets, boundaries_of
from engine.encoding import Encoding, Note
from engine.errors import Cancelled, InspectorError
from engine.inputs import Preview
from engine.pasted.decoding import decoded_rows
from engine.pasted.drift import Drift, find_drift
from engine.pasted.listing import Listing
from engine.pasted.printed import parse_ids
from engine.pasted.review import drift_note, review
from engine.tokenizer import MAX_TEXT_BYTES, Tokenizer
from engine.vocabulary import Vocabulary

PREVIEWED_FROM_IDS = 20_000
MAX_IDS_FOR_DRIFT = 2_000_000
ROW_LAYER = "row"
ESCAPE_BYTES = len(r"\xff")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Decoded(Encoding):
    r"""The source is `text`, unless that hides or changes what a token spells.

    Then it is the tokens' own bytes, with `\xNN` for each that is part of no character.
    """

    listing: Listing
    text: bytes = b""
    """What the tokenizer decodes the ids to, with a line for each row. Empty while provisional."""
    drifts: tuple[Drift, ...] | None = None
    """None if they were not looked for."""


@dataclass(frozen=True, eq=False)
class Pasted:
    ids: bytes | Listing
    """As they were printed, or already read."""
    skip_special: bool = False

    def encode(
        self, tokenizer: Tokenizer, previous: Encoding | None = None, preview: Preview | None = None
    ) -> Decoded:
        """`preview` gets all the tokens of a long list, before their text and drift are known."""
        listing = self.ids if isinstance(self.ids, Listing) else parse_ids(self.ids)
        source, tokens = _spelled(listing, tokenizer.vocabulary, self.skip_special)
        layers = dict(listing.layers)
        if listing.row_count > 1:
            layers[ROW_LAYER] = listing.rows + 1
        decoded = Decoded(source, *tokens.columns, tokenizer.vocabulary, layers=layers, listing=listing)
        if preview and len(decoded) >= PREVIEWED_FROM_IDS:
            preview(replace(decoded, provisional=True))
        text = utf8.as_utf8("\n".join(decoded_rows(tokenizer, listing, skip_special=self.skip_special)))
        drifts, notes = examine(tokenizer, listing)
        return replace(_moved_into(text, decoded, tokens), text=text, drifts=drifts, notes=notes)


def examine(tokenizer: Tokenizer, listing: Listing) -> tuple[tuple[Drift, ...] | None, tuple[Note, ...]]:
    """The drift, if it can be looked for, and all the notes."""
    notes = review(tokenizer, listing)
    if len(listing.ids) > MAX_IDS_FOR_DRIFT:
        return None, (*notes, Note(f"Drift is not looked for in over {MAX_IDS_FOR_DRIFT:,} ids."))
    try:
        drifts = find_drift(tokenizer, listing)
    except Cancelled:
        raise
    except InspectorError as error:
        return None, (*notes, Note(f"Drift cannot be looked for. {error}"))
    return drifts, (*notes, drift_note(drifts, listing, tokenizer.vocabulary)) if drifts else notes


def _moved_into(text: bytes, decoded: Decoded, tokens: Tokens) -> Decoded:
    """Spans in the decoder's text, if all that it did was to add or remove spaces."""
    is_respaced = text.replace(b" ", b"") == decoded.source.replace(b" ", b"")
    if not (rewrite := is_respaced and Matcher().trace(Rewrite(text), decoded.source)):
        return decoded
    moved = rewrite.carry_back(tokens)
    return replace(decoded, source=text, starts=moved.starts, ends=moved.ends)


def _spelled(listing: Listing, vocabulary: Vocabulary, skip_special: bool) -> tuple[bytes, Tokens]:
    ids = listing.ids
    is_spelled = vocabulary.holds(ids)
    if skip_special:
        is_spelled &= ~vocabulary.is_special.take(ids, mode="clip")
    lengths = vocabulary.lengths.take(ids, mode="clip") * is_spelled
    if lengths.sum(dtype=np.int64) * ESCAPE_BYTES > MAX_TEXT_BYTES:
        raise InspectorError("These ids spell too long a text to show. Take fewer.")
    jobs.checkpoint()
    spelled = np.frombuffer(vocabulary.spell(ids[is_spelled]), np.uint8)
    edges = boundaries_of(lengths)
    source = np.insert(spelled, edges[listing.boundaries[1:-1]], ord("\n")).tobytes()
    starts: Offsets = edges[:-1] + listing.rows
    ends = starts + lengths
    if utf8.first_invalid_byte(source) is not None:
        strays = utf8.stray_bytes(source)
        starts, ends = (
            (column + (ESCAPE_BYTES - 1) * strays.searchsorted(column)).astype(np.int32)
            for column in (starts, ends)
        )
        source = source.decode(errors="backslashreplace").encode()
    return source, Tokens(ids, starts, ends, np.zeros(len(ids), np.bool_))

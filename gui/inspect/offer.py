"""The exports of the tokens on screen."""

from functools import partial

from engine.batch import Padded
from engine.export.batches import BATCH_FORMATS, export_batch
from engine.export.encodings import ENCODING_FORMATS, export_encoding
from engine.export.formats import Format
from gui.offers import Choice, Offer, png_chunks
from gui.state import State
from gui.widgets.tokens import TokenView


def tokens_offer(state: State, view: TokenView) -> Offer | None:
    encoding, tokenizer = state.encoding, state.tokenizer
    if encoding is None or tokenizer is None or encoding.provisional or state.is_encoding:
        return None
    export = partial(export_encoding, encoding, title=tokenizer.name)
    formats = sorted(set(ENCODING_FORMATS) - {Format.COLOR}, key=_place_in_list)
    choices = [Choice(format, export) for format in formats]
    if isinstance(encoding, Padded):
        tensors = [Choice(format, partial(export_batch, encoding), "batch") for format in BATCH_FORMATS]
        by_token = (Format.CSV, Format.TSV, Format.HTML)
        choices = tensors + [choice for choice in choices if choice.format in by_token]
    choices.append(Choice(Format.PNG, partial(png_chunks, view.image())))
    return Offer("batch" if isinstance(encoding, Padded) else "tokens", choices)


def _place_in_list(format: Format) -> tuple[bool, int]:
    return format is not Format.JSON, ENCODING_FORMATS.index(format)

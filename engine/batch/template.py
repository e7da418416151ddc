"""Where a tokenizer puts its own tokens around one text, or around and between two."""

from dataclasses import dataclass
from itertools import takewhile

from engine import jobs
from engine.encoding import Note
from engine.errors import library_errors
from engine.libraries.tokenizers import TokenizersModel
from engine.tokenizer import Tokenizer

JOINED = Note("No template for pairs is known for this tokenizer, so the two texts are simply joined.")


@dataclass(frozen=True)
class Slot:
    """One place in a row: the first or the second text, or else a token that the tokenizer adds."""

    text: int | None
    token_id: int = 0
    type_id: int = 0


@dataclass(frozen=True)
class Template:
    before: tuple[int, ...]
    """What `encode` puts before a single text. So too `after`."""
    after: tuple[int, ...]
    slots: tuple[Slot, ...]
    notes: tuple[Note, ...] = ()


def template_of(tokenizer: Tokenizer, pairs: bool) -> Template:
    before, after = _frame(tokenizer)
    if pairs and isinstance(model := tokenizer.pipeline.model, TokenizersModel):
        return Template(before, after, _post_processor_slots(model, tokenizer.settings["add_special"]))
    slots = (
        *(Slot(None, token_id) for token_id in before),
        *(Slot(text, type_id=text) for text in range(1 + pairs)),
        *(Slot(None, token_id, type_id=int(pairs)) for token_id in after),
    )
    return Template(before, after, slots, (JOINED,) if pairs else ())


def _frame(tokenizer: Tokenizer) -> tuple[tuple[int, ...], tuple[int, ...]]:
    pipeline = tokenizer.pipeline
    if pipeline.before or pipeline.after:
        return pipeline.before, pipeline.after
    # A Python class adds its tokens as it encodes, so they show only in a result.
    probe = tokenizer.encode("a", progress=jobs.unreported)
    is_added = (probe.inserted & tokenizer.vocabulary.is_special[probe.ids]).tolist()
    leading = len(list(takewhile(bool, is_added)))
    trailing = len(list(takewhile(bool, reversed(is_added[leading:]))))
    ids = tuple(probe.ids.tolist())
    return ids[:leading], ids[len(ids) - trailing :]


def _post_processor_slots(model: TokenizersModel, add_special: bool) -> tuple[Slot, ...]:
    """Found by having the library join two texts of one token each."""
    import tokenizers

    probe = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0}, unk_token="a"))
    if model.post_processor:
        probe.post_processor = model.post_processor
    with library_errors(f"The post-processor of {model.origin} fails on a pair"):
        pair = probe.encode("a", "a", add_special_tokens=add_special)
    return tuple(map(Slot, pair.sequence_ids, pair.ids, pair.type_ids))

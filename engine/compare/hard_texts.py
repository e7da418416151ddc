"""Short texts on which tokenizers that seem alike tend to part."""

from collections.abc import Sequence

from engine.compare.differences import find_differences
from engine.tokenizer import Tokenizer
from resources import table


def hard_texts(tokenizer: Tokenizer) -> list[bytes]:
    """Each is a text of its own, since what stands first or last is treated differently."""
    texts = [text.encode() for text in table("checks")["hard_texts"]]
    if (eos := tokenizer.pipeline.roles.get("EOS")) is not None:
        texts += [form % tokenizer.vocabulary.spellings[eos] for form in (b"One%btwo", b"One %b two")]
    return texts


def first_that_differs(tokenizers: Sequence[Tokenizer]) -> bytes | None:
    texts = hard_texts(tokenizers[0])
    return next(
        (text for text in texts if find_differences([each.encode(text) for each in tokenizers])), None
    )

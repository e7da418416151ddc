"""Names that tell tokenizers apart."""

from collections.abc import Sequence

from engine.options import assignment
from engine.tokenizer import Tokenizer


def labels_of(tokenizers: Sequence[Tokenizer]) -> list[str]:
    """Namesakes are told apart by what differs between them, or else by number."""
    labels = []
    for tokenizer in tokenizers:
        namesakes = [_traits(other) for other in tokenizers if other.name == tokenizer.name]
        own = [trait for trait in _traits(tokenizer) if not all(trait in traits for traits in namesakes)]
        labels.append(f"{tokenizer.name} ({', '.join(own)})" if own else tokenizer.name)
    return [f"{label} #{i + 1}" if labels.count(label) > 1 else label for i, label in enumerate(labels)]


def _traits(tokenizer: Tokenizer) -> list[str]:
    settings = [assignment(name, value) for name, value in tokenizer.settings.items()]
    return [tokenizer.reading, *settings] if tokenizer.reading else settings

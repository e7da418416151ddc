"""Which field of a file's records holds the text, and which the language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from engine.chat.parsing import MESSAGE_KEYS, is_message
from engine.errors import InspectorError

Keys = tuple[str, ...]
"""The way into a record. Empty for a record that is itself a text or a list of messages."""

USUAL_NAMES = (*MESSAGE_KEYS, "body.messages", "text", "content", "document", "sentence")
LANGUAGE_NAMES = ("language", "lang", "meta.language", "metadata.language")
RECORDS_LOOKED_AT = 200
MAX_DEPTH = 3
MAX_NAMES = 100


@dataclass(frozen=True)
class Fields:
    text: Keys
    language: Keys | None
    names: tuple[str, ...]
    """Of all the fields that could be counted, the one with the most text first."""
    is_guess: bool

    @property
    def name(self) -> str:
        return ".".join(self.text)


def plain_name(name: str) -> str:
    """Names match whatever their case and the spaces around them."""
    return name.strip().casefold()


def choose_fields(records: Sequence[Any], wanted: str) -> Fields:
    sizes: Counter[Keys] = Counter()
    for record in records[:RECORDS_LOOKED_AT]:
        for keys, value in _leaves(record, ()):
            sizes[keys] += len(str(value))
    ranked = [keys for keys, _ in sizes.most_common()]
    names = tuple(".".join(keys) for keys in ranked[:MAX_NAMES] if keys)
    known = {plain_name(".".join(keys)): keys for keys in reversed(ranked)}
    known |= {".".join(keys): keys for keys in ranked}
    language = next((known[name] for name in LANGUAGE_NAMES if name in known), None)
    for name in (wanted, plain_name(wanted)) if wanted else USUAL_NAMES:
        if name in known:
            return Fields(known[name], language, names, is_guess=False)
    if not ranked:
        raise InspectorError("Its first records hold neither text nor messages.")
    if wanted and names:
        raise InspectorError(f"It has no text in a field {wanted!r}. Its fields: {', '.join(names)}.")
    has_others = len(ranked) > 1 or (isinstance(records[0], dict) and len(records[0]) > 1)
    return Fields(ranked[0], language, names, is_guess=has_others)


def values_at(records: Sequence[Any], keys: Keys) -> Sequence[Any]:
    """None for each record that has nothing there."""
    for key in keys:
        records = [record.get(key) if type(record) is dict else None for record in records]
    return records


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and any(map(is_message, value))


def _leaves(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, str | bytes) or is_chat(value):
        yield keys, value
    elif isinstance(value, dict) and len(keys) < MAX_DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))

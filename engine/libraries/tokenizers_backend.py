"""From the bytes of a tokenizer.json to the library's object."""

import json
from typing import Any, NamedTuple

NO_MODEL = {"type": "WordLevel", "vocab": {}, "unk_token": ""}


class Loaded(NamedTuple):
    backend: Any
    unigram: dict[str, Any] | None
    """A Unigram model as it is stored, since the library's shows neither its scores nor its unknown id."""


def load_backend(document: bytes, *, exact_scores: bool) -> Loaded:
    """With `exact_scores`, a Unigram model gets its scores as transformers' classes hand them over.

    The library's own parser may miss a score's last bit, which decides between splits that tie.
    """
    from tokenizers import AddedToken, Tokenizer, models

    stored = json.loads(document) if exact_scores and b'"Unigram"' in document else {}
    if (model := stored.get("model", {})).get("type") != "Unigram":
        backend = Tokenizer.from_buffer(document)
        is_unigram = isinstance(backend.model, models.Unigram)
        return Loaded(backend, json.loads(document)["model"] if is_unigram else None)

    backend = Tokenizer.from_str(json.dumps(stored | {"model": NO_MODEL, "added_tokens": []}))
    backend.model = models.Unigram(list(map(tuple, model["vocab"])), model["unk_id"], model["byte_fallback"])
    added = ({key: value for key, value in entry.items() if key != "id"} for entry in stored["added_tokens"])
    backend.add_tokens([AddedToken(**entry) for entry in added])
    return Loaded(backend, model)

"""A folder as `AutoTokenizer` reads it.

Every job takes the same `place`: `root`, the folder `name` within it, `trusted`, and `overrides` for the
class's arguments. The name is relative because transformers treats some Hub ids specially.
"""

from __future__ import annotations

import inspect
import itertools
import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

SWITCHES = ("legacy", "add_prefix_space")
ENCODING_METHODS = ("__call__", "encode", "_encode_plus")
PROBES = ("Hello world", "  Ünï 123\n\tनमस्ते 你好 🙂 ", "")


def describe(place: dict[str, Any], resolve: bool = True) -> dict[str, Any]:
    """What the tokenizer is. `document` is its `tokenizers` pipeline, if that alone gives its ids."""
    import transformers

    tokenizer = _load(place)
    description = {
        "library": f"transformers {transformers.__version__}",
        "class_name": type(tokenizer).__name__,
        "document": None,
    }
    if description["class_name"] == "MistralCommonBackend":
        return description
    _require_vocabulary(tokenizer, Path(place["name"]))
    config = {
        **tokenizer.special_tokens_map,
        "padding_side": tokenizer.padding_side,
        "model_input_names": tokenizer.model_input_names,
    }
    return {
        **description,
        "document": _document(tokenizer) if resolve else None,
        "config": json.loads(json.dumps(config, default=str)),
        "parses_special": not tokenizer.split_special_tokens,
        "switches": _switches(tokenizer),
        "max_length": tokenizer.model_max_length,
    }


def vocabulary(place: dict[str, Any]) -> dict[str, Any]:
    tokenizer = _load(place)
    ids = tokenizer.get_vocab()
    special = [token_id for token_id, token in tokenizer.added_tokens_decoder.items() if token.special]
    return {
        "ids": {_text(piece): int(token_id) for piece, token_id in ids.items()},
        "added": list(tokenizer.added_tokens_decoder),
        "special": [token_id for token_id in (*special, *tokenizer.all_special_ids) if token_id is not None],
        "accent": "".join(map(_text, tokenizer.tokenize("é"))),
    }


def encode(place: dict[str, Any], text: str, add_special: bool, parse_special: bool) -> dict[str, Any]:
    """The ids, and where among them those of the text itself begin and end."""
    tokenizer = _load(place)
    # A class that knows nothing of this argument is not troubled with it.
    splitting = (
        {} if parse_special != tokenizer.split_special_tokens else {"split_special_tokens": not parse_special}
    )
    own = _ids(tokenizer, text, add_special_tokens=False, **splitting)
    ids = _ids(tokenizer, text, add_special_tokens=True, **splitting) if add_special else own
    starts = (i for i in range(len(ids) - len(own) + 1) if ids[i : i + len(own)] == own)
    start = next(starts, None)
    return {"ids": ids, "own": [0, len(ids)] if start is None else [start, start + len(own)]}


def decode(place: dict[str, Any], ids: list[int]) -> str:
    return str(_load(place).decode(ids, skip_special_tokens=False, clean_up_tokenization_spaces=False))


def _load(place: dict[str, Any]) -> Any:
    return _load_once(place["root"], place["name"], place["trusted"], **place["overrides"])


@lru_cache(maxsize=2)
def _load_once(root: str, name: str, trusted: bool, **overrides: bool) -> Any:
    os.chdir(root)
    # transformers copies custom code before it imports it. Copies from other times must not be in reach.
    os.environ["HF_MODULES_CACHE"] = str(Path(root, ".modules"))
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name, trust_remote_code=trusted, **overrides)


def _ids(tokenizer: Any, text: str, **arguments: bool) -> list[int]:
    return [int(token_id) for token_id in tokenizer(text, **arguments)["input_ids"]]


def _text(piece: str | bytes) -> str:
    return piece.decode("latin-1") if isinstance(piece, bytes) else str(piece)


def _require_vocabulary(tokenizer: Any, folder: Path) -> None:
    """Without its files, a class quietly makes a tokenizer of a few special tokens."""
    names = sorted(set(tokenizer.vocab_files_names.values()) - {"tokenizer_config.json"})
    is_empty = len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 2
    if names and is_empty and not any((folder / name).exists() for name in names):
        raise FileNotFoundError(f"{type(tokenizer).__name__} finds none of {', '.join(names)}.")


def _document(tokenizer: Any) -> str | None:
    from tokenizers import Tokenizer
    from transformers import TokenizersBackend

    cls = type(tokenizer)
    if not isinstance(tokenizer, TokenizersBackend) or any(
        getattr(cls, method) is not getattr(TokenizersBackend, method) for method in ENCODING_METHODS
    ):
        return None
    # A translation model's class installs its language tags only as it is called.
    getattr(tokenizer, "_switch_to_input_mode", lambda: None)()
    try:
        document = _with_merges_as_lines(tokenizer.backend_tokenizer.to_str())
    except Exception:  # noqa: BLE001
        # A stage written in Python cannot be saved, and tokenizers says so with a bare Exception.
        return None
    copy = Tokenizer.from_str(document)
    copy.no_padding()
    copy.no_truncation()
    copy.encode_special_tokens = tokenizer.split_special_tokens
    probes = (*PROBES, " a".join(map(str, tokenizer.added_tokens_decoder.values())))
    return document if all(copy.encode(text).ids == _ids(tokenizer, text) for text in probes) else None


def _with_merges_as_lines(document: str) -> str:
    """`tokenizers` writes each merge as a pair, and loads the older form in much less time."""
    stored = json.loads(document)
    lines = [" ".join(pair) for pair in stored["model"].get("merges", ())]
    # In that form, a line that begins like the heading of merges.txt is skipped.
    if not lines or any(line.count(" ") != 1 or line.startswith("#version") for line in lines):
        return document
    stored["model"]["merges"] = lines
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))


def _switches(tokenizer: Any) -> dict[str, tuple[bool, bool]]:
    """For each switch that the class takes, its value and whether it has any effect."""
    cls = type(tokenizer)
    names = [name for name in SWITCHES if name in inspect.signature(cls.__init__).parameters]
    given = {name: tokenizer.init_kwargs.get(name, getattr(tokenizer, name, None)) for name in names}
    combinations = [
        dict(zip(names, values)) for values in itertools.product((False, True), repeat=len(names))
    ]
    switches = {}
    for name in names:
        on, off = (_stages(cls, {**given, name: value}) for value in (True, False))
        # None leaves the choice to the class, and then only the result tells which it took.
        value = bool(given[name]) if on == off else _stages(cls, given) == on
        has_effect = on is None or any(
            _stages(cls, {**others, name: True}) != _stages(cls, {**others, name: False})
            for others in combinations
        )
        switches[name] = value, has_effect
    return switches


def _stages(cls: Any, arguments: dict[str, Any]) -> str | None:
    """The pipeline that the class builds round an empty vocabulary, which takes no time."""
    try:
        return str(cls(**arguments).backend_tokenizer.to_str())
    except Exception:  # noqa: BLE001
        return None

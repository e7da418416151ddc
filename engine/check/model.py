"""What the model says about its tokens: in its configuration, or in a GGUF's header."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.errors import InspectorError
from engine.families import gguf
from engine.tokenizer import Tokenizer
from resources import table

CONFIG, GENERATION = "config.json", "generation_config.json"
GGUF, LLAMA_CPP = "The GGUF", "llama.cpp"
ROLES = ("BOS", "EOS", "PAD")
LLAMA_CPP_STOPS = ("EOS", "end of turn", "end of message", "FIM padding", "FIM repository", "FIM separator")
Claims = Mapping[str, tuple[int, ...]]
"""Ids by role. Only EOS may have several."""


@dataclass(frozen=True)
class Model:
    claims: Mapping[str, Claims] = field(default_factory=dict)
    """By the name of the file that makes them."""
    embedding_rows: int | None = None
    embedding_origin: str = ""
    stops: tuple[int, ...] = ()
    """The ids at which generation ends."""
    stops_origin: str = ""


def model_of(tokenizer: Tokenizer) -> Model:
    if tokenizer.blueprint.family == "GGUF":
        return _of_gguf(tokenizer)
    config = tokenizer.files.model_json(CONFIG)
    parts = [config, *_text_models(config)]
    found = {
        CONFIG: _claims(parts, CONFIG),
        GENERATION: _claims([tokenizer.files.model_json(GENERATION)], GENERATION),
    }
    claims = {name: each for name, each in found.items() if each}
    # transformers makes its generation settings from config.json if they have no file of their own.
    origin = next((name for name in (GENERATION, CONFIG) if "EOS" in found[name]), "")
    rows, key = _embedding(parts, is_target=tokenizer.settings.get("mode") == "target")
    return Model(claims, rows, f"{key} in {CONFIG}", found[origin]["EOS"] if origin else (), origin)


def _of_gguf(tokenizer: Tokenizer) -> Model:
    header, roles = gguf.header_of(tokenizer.files), tokenizer.pipeline.roles
    stated = {role: f"tokenizer.ggml.{table('gguf')['roles'][role]['keys'][0]}_token_id" for role in ROLES}
    claims = {role: (header.get(key, 0),) for role, key in stated.items() if key in header.metadata}
    # The tokens that llama.cpp makes control tokens by their names are those at which it stops.
    stop_names = next(rule["names"] for rule in table("gguf")["types"] if rule["type"] == "CONTROL")
    stops = [*map(roles.get, LLAMA_CPP_STOPS), *map(tokenizer.vocabulary.ids_by_piece.get, stop_names)]
    return Model(
        {GGUF: claims} if claims else {},
        header.embedding_rows,
        "token_embd.weight",
        tuple(dict.fromkeys(stop for stop in stops if stop is not None)),
        LLAMA_CPP,
    )


def _text_models(config: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A model of several parts nests the configuration of the one that reads text."""
    nested = (config.get(key) for key in table("checks")["config"]["text_models"])
    return [part for inner in nested if isinstance(inner, dict) for part in (inner, *_text_models(inner))]


def _numbers(part: Mapping[str, Any], key: str, origin: str) -> tuple[int, ...]:
    values = value if isinstance(value := part.get(key), list) else [value]
    if any(isinstance(each, str | float) for each in values):
        raise InspectorError(
            f"{key} in {origin} is {value!r}. Write whole numbers there, with no quotes or point."
        )
    return tuple(each for each in values if type(each) is int)


def _claims(parts: list[dict[str, Any]], origin: str) -> Claims:
    claims = {}
    for role in ROLES:
        for part in parts:
            if ids := _numbers(part, f"{role.lower()}_token_id", origin):
                claims[role] = ids
                break
    return claims


def _embedding(parts: list[dict[str, Any]], *, is_target: bool) -> tuple[int | None, str]:
    """Its rows, and the key that says so. The innermost part has the last word."""
    facts = table("checks")["config"]
    keys = ("decoder_vocab_size" if is_target else "encoder_vocab_size", *facts["embedding_keys"])
    for part in reversed(parts):
        if key := next((key for key in keys if _numbers(part, key, CONFIG)), None):
            spare = parts[0].get("additional_vocab_size")
            if type(spare) is not int:
                spare = facts["spare_rows"].get(str(parts[0].get("model_type")), 0)
            return _numbers(part, key, CONFIG)[0] + spare, key
    return None, ""

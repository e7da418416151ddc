"""A tokenizer's pipeline in words, under names that are the same for every library."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from engine.batch.template import template_of
from engine.display import visible_piece
from engine.errors import InspectorError
from engine.export.escapes import json_text, without_controls
from engine.libraries.sentencepiece import SentencePieceModel
from engine.libraries.tiktoken import RankModel
from engine.libraries.tokenizers import TokenizersModel
from engine.libraries.tokenizers_stages import Stage
from engine.tokenizer import Tokenizer

Facts = Iterator[tuple[str, object]]
NONE = "none"
LISTED_TOKENS = 12
BYTE_LEVEL_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
"""What the stage ByteLevel splits with, unless its `use_regex` is off."""
IDLE_ARGUMENTS = {"use_regex": (False,), "invert": (False,), "behavior": ("Isolated",)}
"""Values that go without saying."""
MATCHING_FLAGS = {
    "lstrip": "Added tokens that take the space before",
    "rstrip": "Added tokens that take the space after",
    "single_word": "Added tokens that match only a whole word",
    "normalized": "Added tokens that match after normalising",
}


def settings_of(tokenizer: Tokenizer) -> dict[str, str]:
    """What a library does not tell is left out, and so is not compared."""
    return {name: _in_words(value) for name, value in (*_general(tokenizer), *_of_model(tokenizer))}


def _general(tokenizer: Tokenizer) -> Facts:
    pipeline, pieces = tokenizer.pipeline, tokenizer.vocabulary.pieces
    yield "Ids", f"{len(pieces):,}"
    # A GGUF that names no split pattern encodes nothing, and still has settings.
    with suppress(InspectorError):
        template = template_of(tokenizer, pairs=False)
        yield "Adds before a text", _listed([pieces[token_id] for token_id in template.before])
        yield "Adds after a text", _listed([pieces[token_id] for token_id in template.after])
    for option in tokenizer.options:
        if option.enabled and not option.name.startswith("correct_"):
            yield option.label, option.value
    if not tokenizer.files.chosen:
        yield "Pads on the", "left" if pipeline.pads_left else "right"
    if tokenizer.blueprint.max_length:
        yield "Longest input", f"{tokenizer.blueprint.max_length:,}"


def _of_model(tokenizer: Tokenizer) -> Facts:
    match tokenizer.pipeline.model:
        case TokenizersModel() as model:
            yield from _of_tokenizers(model)
        case SentencePieceModel() as model:
            spec = model.proto.normalizer_spec
            yield "Algorithm", model.algorithm
            yield "Normalizer", f"{spec.name or 'precompiled'} map" if spec.precompiled_charsmap else NONE
            yield "Space before the text", spec.add_dummy_prefix
            yield "Merges runs of spaces", spec.remove_extra_whitespaces
            yield "Byte fallback", model.proto.trainer_spec.byte_fallback
        case RankModel() as model:
            yield "Algorithm", "BPE"
            yield "Normalizer", NONE
            yield "Pre-tokenizer", f"Split {model.pattern}\nByteLevel"
            yield "Space before the text", False


def _of_tokenizers(model: TokenizersModel) -> Facts:
    stages = model.stages
    yield "Algorithm", model.algorithm
    yield "Normalizer", _stages(stages.normalizers)
    yield "Pre-tokenizer", _stages(stages.pre_tokenizers)
    yield "Space before the text", any(map(_prepends, stages.normalizers + stages.pre_tokenizers))
    if model.algorithm == "BPE":
        yield "Merges", f"{len(model.merges):,}"
        yield "Takes a known word whole", model.backend.model.ignore_merges
        yield "Byte fallback", model.backend.model.byte_fallback
        yield "Dropout", model.dropout
    if stages.decoders:
        yield "Decoder", _stages({**stage, "use_regex": False} for stage in stages.decoders)
    yield "Saved truncation", model.truncation and _arguments(model.truncation)
    yield "Saved padding", model.padding and _arguments(model.padding)
    for flag, name in MATCHING_FLAGS.items() if model.added_tokens else ():
        yield name, _listed([token.content for token in model.added_tokens.values() if getattr(token, flag)])


def _prepends(stage: Stage) -> bool:
    is_metaspace = stage.get("prepend_scheme", "never") != "never"
    return is_metaspace or stage["type"] == "Prepend" or bool(stage.get("add_prefix_space"))


def _stages(stages: Iterable[Stage]) -> str:
    return "\n".join(line for stage in stages for line in _lines(stage))


def _lines(stage: Stage) -> Iterator[str]:
    """Stages that do the same read the same, so that a GGUF's can be held against its original's."""
    kind, arguments = stage["type"], {key: value for key, value in stage.items() if key != "type"}
    if kind == "ByteLevel":
        if arguments.get("use_regex"):
            yield f"Split {BYTE_LEVEL_PATTERN}"
        arguments = {}
    pattern = arguments.pop("pattern", {})
    parts = kind, pattern.get("Regex") or (pattern and json_text(pattern["String"])), _arguments(arguments)
    yield " ".join(filter(None, parts))


def _arguments(arguments: Mapping[str, Any]) -> str:
    telling = {key: value for key, value in arguments.items() if value not in IDLE_ARGUMENTS.get(key, ())}
    if charsmap := telling.get("precompiled_charsmap"):
        telling["precompiled_charsmap"] = f"{zlib.crc32(charsmap.encode()):08x}"
    return ", ".join(f"{key}={json_text(value)}" for key, value in telling.items())


def _listed(pieces: Sequence[str]) -> str:
    rest = f" and {len(pieces) - LISTED_TOKENS:,} more" * (len(pieces) > LISTED_TOKENS)
    return " ".join(map(visible_piece, pieces[:LISTED_TOKENS])) + rest


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case tuple():
            value = " ".join(value)
    return NONE if value in (None, "") else without_controls(str(value), keep="\n")

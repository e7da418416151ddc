"""A bare SentencePiece model."""

from functools import partial

from engine import options
from engine.alignment.tokens import Tokens
from engine.files import Files
from engine.libraries.sentencepiece import ModelMaker, SentencePieceModel, decode_around_specials, is_model
from engine.literals import any_of
from engine.options import Settings
from engine.pipeline import Blueprint, ChatFormat, Pipeline

MISTRAL_CONTROLS = ["<s>", "</s>", "[INST]", "[/INST]"]
MISTRAL_V1_SUFFIX = ".model.v1"
"""Mistral's first model has no control pieces of its own. mistral-common also knows it by this name."""


def matches(files: Files) -> bool:
    return is_model(files.head(files.chosen))


def open(files: Files, model_of: ModelMaker = SentencePieceModel) -> Blueprint:
    assert files.chosen
    name, data = files.chosen, files.read(files.chosen)
    model = model_of(data, str(files.folder / name))
    vocabulary, roles = model.vocabulary, model.roles
    is_mistral = model.pieces[1:5] == MISTRAL_CONTROLS or name.endswith(MISTRAL_V1_SUFFIX)
    controls = {vocabulary.spellings[token_id]: token_id for token_id in vocabulary.special_ids}

    def encode_with_controls(source: bytes) -> Tokens:
        return model.encode_parts(source, any_of(vocabulary.special_spellings).split(source), controls)

    def build(settings: Settings) -> Pipeline:
        return Pipeline(
            vocabulary,
            roles,
            encode=encode_with_controls if settings["parse_special"] else model.encode,
            decode=partial(decode_around_specials, vocabulary=vocabulary, decode=model.decode),
            before=(roles["BOS"],) if settings["add_special"] and "BOS" in roles else (),
            cuts=model.cuts,
            fast_path=model.fast_path(controls if settings["parse_special"] else ()),
            encode_batch=None if settings["parse_special"] else model.encode_batch,
            model=model,
        )

    return Blueprint(
        "SentencePiece",
        f"SentencePiece {model.algorithm}",
        model.library,
        (
            options.add_special("BOS" if "BOS" in roles else "", default=is_mistral),
            options.parse_special(default=False),
        ),
        build,
        native_files=lambda _: {name: data},
        chat_format=ChatFormat.MISTRAL if is_mistral else ChatFormat.TEMPLATE,
    )

"""A Hugging Face `tokenizer.json`: the file itself, or the one that transformers resolves a folder to."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from engine import options
from engine.encoding import Note
from engine.families import roles
from engine.files import Files
from engine.libraries.tokenizers import TokenizersModel
from engine.loading.chat_templates import read_templates
from engine.options import Option, Settings
from engine.pipeline import Blueprint, NewToken, Pipeline

DOCUMENT_START = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{\s*(?:"version"\s*:\s*"1\.0"\s*,\s*)?'
    rb'"(?:truncation|padding|added_tokens|normalizer|pre_tokenizer|post_processor|decoder|model)"\s*:\s*[\[{n]'
)
NEVER_SAVED = ("added_tokens_decoder", "auto_map")
CLASS_SETTINGS = ("add_bos_token", "add_eos_token", "add_prefix_space", "legacy")
"""Keys of tokenizer_config.json that would change a resolved pipeline a second time."""


@dataclass(frozen=True)
class Resolved:
    document: bytes
    roles: Mapping[str, str] = field(default_factory=dict)
    """Pieces by role, as `roles.configured` gives them."""
    config: Mapping[str, Any] = field(default_factory=dict)
    """As in tokenizer_config.json. `padding_side` is read, and the rest is kept for saving."""
    exact_scores: bool = False
    """The document was written from a live pipeline, whose scores are to be kept to the last bit."""
    own_class: str = ""
    """The class of transformers that builds just this pipeline from `config`, if there is one."""


def matches(files: Files) -> bool:
    return bool(DOCUMENT_START.match(files.head(files.chosen)))


def open(files: Files) -> Blueprint:
    assert files.chosen
    document = files.read(files.chosen)
    if files.chosen != "tokenizer.json" or not files.has("tokenizer_config.json"):
        return blueprint(files, lambda _: Resolved(document))
    config = files.json("tokenizer_config.json")
    resolved = Resolved(document, roles.configured(files.json("special_tokens_map.json") | config), config)
    return blueprint(
        files, lambda _: resolved, max_length=files.max_length(), chat_templates=read_templates(files)
    )


def blueprint(
    files: Files,
    resolve: Callable[[Settings], Resolved],
    *,
    library: str = "",
    class_options: tuple[Option, ...] = (),
    max_length: int | None = None,
    chat_templates: Mapping[str, str] | None = None,
) -> Blueprint:
    """`resolve` gets the values of `class_options`, once for each combination of them."""

    @lru_cache(maxsize=4)
    def opened(*values: object) -> tuple[Resolved, TokenizersModel]:
        resolved = resolve({option.name: value for option, value in zip(class_options, values, strict=True)})
        return resolved, TokenizersModel(resolved.document, files.source, exact_scores=resolved.exact_scores)

    def opened_for(settings: Settings) -> tuple[Resolved, TokenizersModel]:
        return opened(*(settings[option.name] for option in class_options))

    def build(settings: Settings) -> Pipeline:
        resolved, model = opened_for(settings)
        declared = _declared_roles(resolved, model)
        corrected = roles.corrections(declared, len(model.vocabulary), files, settings)
        before, after = model.frame if settings["add_special"] else ((), ())
        return Pipeline(
            model.vocabulary,
            declared,
            encode=partial(model.encode, parse_special=settings["parse_special"]),
            decode=model.decode,
            before=before,
            after=after,
            cuts=model.cuts,
            fast_path=model.fast_path(settings["parse_special"]),
            encode_batch=partial(model.encode_batch, parse_special=settings["parse_special"]),
            corrected_roles=corrected,
            pads_left=resolved.config.get("padding_side") == "left",
            notes=tuple(_switched_off(model)),
            is_verbatim=model.only_splits and model.only_joins,
            model=model,
        )

    def native_files(settings: Settings) -> dict[str, bytes]:
        resolved, model = opened_for(settings)
        config = _saved_config(resolved, model, max_length, chat_templates or {})
        return {"tokenizer.json": model.document, "tokenizer_config.json": config}

    def extend(tokens: Sequence[NewToken]) -> Blueprint:
        def resolve_extended(settings: Settings) -> Resolved:
            resolved, model = opened_for(settings)
            return replace(resolved, document=_with_tokens(model.load().backend, tokens))

        return blueprint(
            files,
            resolve_extended,
            library=library,
            class_options=class_options,
            max_length=max_length,
            chat_templates=chat_templates,
        )

    resolved, model = opened(*(option.default for option in class_options))
    added = " and ".join(model.vocabulary.pieces[token_id] for side in model.frame for token_id in side)
    return Blueprint(
        "Hugging Face",
        f"Byte-level {model.algorithm}" if model.stages.is_byte_level else model.algorithm,
        library or model.library,
        (
            options.add_special(added),
            options.parse_special(default=True, enabled=bool(model.vocabulary.special_ids)),
            *class_options,
            *roles.correction_options(_declared_roles(resolved, model), files),
        ),
        build,
        native_files,
        extend=extend,
        max_length=max_length,
        chat_templates=chat_templates or {},
    )


def _declared_roles(resolved: Resolved, model: TokenizersModel) -> dict[str, int]:
    if resolved.roles:
        ids = {role: model.backend.token_to_id(piece) for role, piece in resolved.roles.items()}
    else:
        # The file names no roles, but shows some by the use that it makes of its tokens.
        before, after = model.frame
        ids = {
            "BOS": before[0] if before else None,
            "EOS": after[-1] if after else None,
            "PAD": model.padding and model.padding["pad_id"],
            "UNK": model.declared_unknown_id,
        }
    # The saved padding may name any id at all.
    return {role: i for role, i in ids.items() if i is not None and i < len(model.vocabulary)}


def _switched_off(model: TokenizersModel) -> Iterator[Note]:
    if model.truncation:
        yield Note(
            f"The file cuts texts at {model.truncation['max_length']:,} tokens. That is switched off here."
        )
    if model.padding:
        yield Note(f"The file pads texts with {model.padding['pad_token']}. That is switched off here.")
    if model.dropout:
        yield Note(f"The file skips {model.dropout:.0%} of merges at random. That is switched off here.")


def _with_tokens(backend: Any, tokens: Sequence[NewToken]) -> bytes:
    from tokenizers import AddedToken

    backend.add_tokens(
        [AddedToken(new.text, special=new.special, normalized=not new.special) for new in tokens]
    )
    return str(backend.to_str()).encode()


def _class_config(resolved: Resolved, model: TokenizersModel) -> dict[str, Any]:
    """A model's own class builds its pipeline anew, while the plain one takes tokenizer.json as it stands.

    Only the own class reads Unigram scores to the last bit, so that one is kept where it can be.
    """
    own_class = resolved.own_class if model.algorithm == "Unigram" else ""
    left_out = NEVER_SAVED if own_class else NEVER_SAVED + CLASS_SETTINGS
    config = {key: value for key, value in resolved.config.items() if key not in left_out}
    return config | {"tokenizer_class": own_class or "PreTrainedTokenizerFast"}


def _saved_config(
    resolved: Resolved, model: TokenizersModel, max_length: int | None, templates: Mapping[str, str]
) -> bytes:
    config = _class_config(resolved, model) | {
        roles.CONFIG_KEYS[role]: piece for role, piece in resolved.roles.items() if role in roles.CONFIG_KEYS
    }
    if max_length:
        config["model_max_length"] = max_length
    if templates:
        named = [{"name": name, "template": template} for name, template in templates.items()]
        config["chat_template"] = templates["default"] if list(templates) == ["default"] else named
    return json.dumps(config, indent=2, ensure_ascii=False).encode()

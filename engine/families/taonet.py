"""TaoNet: a SentencePiece model, with special tokens in a file beside it."""

import json
from collections.abc import Mapping, Sequence
from functools import partial

from engine import options
from engine.alignment.tokens import Tokens
from engine.encoding import Note
from engine.errors import InspectorError
from engine.files import Files
from engine.libraries.sentencepiece import SentencePieceModel, decode_around_specials
from engine.literals import any_of
from engine.options import Settings
from engine.pipeline import Blueprint, ChatFormat, NewToken, Pipeline
from engine.vocabulary import Vocabulary, pieces_by_id

MODEL, SPECIALS = FILES = ("tokenizer.model", "tokenizer.special_tokens.json")
ROLES = ("BOS", "EOS", "UNK", "PAD")


def matches(files: Files) -> bool:
    return files.has(SPECIALS)


def open(files: Files) -> Blueprint:
    files.require(FILES, "TaoNet")
    document = files.json(SPECIALS)
    ids, configured = document.get("special_tokens") or {}, document.get("configured_special_tokens") or []
    if not (isinstance(ids, dict) and isinstance(configured, list) and set(map(type, configured)) <= {str}):
        raise InspectorError(
            f"In {files.folder / SPECIALS}, special_tokens must map tokens to ids, "
            "and configured_special_tokens must list tokens."
        )
    return _blueprint(
        files, SentencePieceModel(files.read(MODEL), str(files.folder / MODEL)), ids, configured
    )


def _blueprint(
    files: Files, model: SentencePieceModel, ids: Mapping[str, int], configured: list[str]
) -> Blueprint:
    vocabulary = _vocabulary(model, pieces_by_id(ids, str(files.folder / SPECIALS)))
    roles = model.roles | {role: ids[f"<{role}>"] for role in ROLES if f"<{role}>" in ids}
    specials = {token.encode(): token_id for token, token_id in ids.items() if token}
    separators = any_of(frozenset(token.encode() for token in configured))
    notes = tuple(
        Note(f"{token} is configured but has no id. It splits the text, and is encoded as ordinary text.")
        for token in configured
        if token not in ids
    )

    def encode_with_specials(source: bytes) -> Tokens:
        parts = separators.split(source)
        return model.encode_parts(source, parts, specials) if len(parts) > 1 else model.encode(source)

    def build(settings: Settings) -> Pipeline:
        return Pipeline(
            vocabulary,
            roles,
            encode=encode_with_specials if settings["parse_special"] else model.encode,
            decode=partial(decode_around_specials, vocabulary=vocabulary, decode=model.decode),
            cuts=model.cuts,
            fast_path=model.fast_path(map(str.encode, configured if settings["parse_special"] else ())),
            notes=notes,
            model=model,
        )

    def native_files(_: Settings) -> dict[str, bytes]:
        document = files.json(SPECIALS) | {"special_tokens": ids, "configured_special_tokens": configured}
        return {
            MODEL: files.read(MODEL),
            SPECIALS: json.dumps(document, indent=2, ensure_ascii=False).encode(),
        }

    def extend(tokens: Sequence[NewToken]) -> Blueprint:
        """TaoNet has one kind of added token, whatever `special` says."""
        texts = list(dict.fromkeys(token.text for token in tokens))
        known = {**vocabulary.ids_by_piece, **ids}
        fresh = [text for text in texts if text not in known]
        known |= {text: len(vocabulary) + number for number, text in enumerate(fresh)}
        new_ids = {**ids, **{text: known[text] for text in texts}}
        return _blueprint(files, model, new_ids, list(dict.fromkeys(configured + texts)))

    return Blueprint(
        "TaoNet",
        f"SentencePiece {model.algorithm}",
        model.library,
        (options.add_special(""), options.parse_special(default=True, enabled=bool(configured))),
        build,
        native_files,
        extend=extend,
        max_length=files.max_length(),
        chat_format=ChatFormat.TAONET,
    )


def _vocabulary(model: SentencePieceModel, names: list[str]) -> Vocabulary:
    """`names` has the special tokens by id. They win over the model's pieces, and may lie past them."""
    beyond = max(0, len(names) - len(model.pieces))
    pieces, spellings = model.pieces + [""] * beyond, model.spellings + [b""] * beyond
    named = [token_id for token_id, name in enumerate(names) if name]
    for token_id in named:
        pieces[token_id], spellings[token_id] = names[token_id], names[token_id].encode()
    return model.vocabulary_of(pieces, spellings, special=named)

"""Mistral's `tekken.json`: ranks with their own pattern, after a block of special tokens."""

import binascii
import json
import re
from typing import Any

from engine import options
from engine.errors import InspectorError, library_errors
from engine.files import Files
from engine.libraries.tiktoken import RankModel, library, vocabulary_of
from engine.pipeline import Blueprint, ChatFormat
from engine.vocabulary import MAX_SIZE

DOCUMENT_START = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{.*"(?:default_num_special_tokens|token_bytes)"\s*:', re.DOTALL
)
ROLES = {"UNK": "<unk>", "BOS": "<s>", "EOS": "</s>", "PAD": "<pad>"}
UNLISTED_SPECIALS = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] "
    "[TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] "
    "[/SYSTEM_PROMPT] [TOOL_CONTENT]"
)
"""What mistral-common assumes for the files up to version 7, which list none."""


def matches(files: Files) -> bool:
    return bool(DOCUMENT_START.match(files.head(files.chosen)))


def open(files: Files) -> Blueprint:
    assert files.chosen
    data = files.read(files.chosen)
    with library_errors(f"{files.source} is not a whole Tekken file"):
        document = json.loads(data)
        specials = _specials(document, files.source)
        entries = document["vocab"][: document["config"]["default_vocab_size"] - len(specials)]
        ranks = {
            binascii.a2b_base64(entry["token_bytes"]): entry["rank"] + len(specials) for entry in entries
        }
        vocabulary = vocabulary_of(ranks, specials, files.source, first_rank=len(specials))
        model = RankModel(ranks, specials, document["config"]["pattern"], vocabulary)
    roles = {role: specials[piece] for role, piece in ROLES.items() if piece in specials}
    return Blueprint(
        "Tekken",
        "Byte-level BPE",
        library(),
        (options.add_special("BOS" if "BOS" in roles else ""), options.parse_special(default=False)),
        build=lambda settings: model.pipeline(settings, roles),
        native_files=lambda _: {"tekken.json": data},
        chat_format=ChatFormat.MISTRAL,
    )


def _specials(document: dict[str, Any], origin: str) -> dict[str, int]:
    count = document["config"]["default_num_special_tokens"]
    listed = document.get("special_tokens")
    names = UNLISTED_SPECIALS.split() if listed is None else [entry["token_str"] for entry in listed]
    if not len(names) <= count < MAX_SIZE:
        raise InspectorError(f"{origin} has {len(names)} special tokens, but claims room for {count}.")
    names += [f"<SPECIAL_{token_id}>" for token_id in range(len(names), count)]
    return {name: token_id for token_id, name in enumerate(names)}

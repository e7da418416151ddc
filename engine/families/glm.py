"""GLM-130B and ChatGLM-6B: icetk's SentencePiece model, with tokens for whitespace and room for images."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from engine import options
from engine.alignment.tokens import Tokens
from engine.errors import InspectorError
from engine.files import Files
from engine.jobs import checkpoint
from engine.libraries import sentencepiece
from engine.libraries.byte_fallback import BYTE_PIECES
from engine.libraries.icetk import COMMANDS, NEWLINE, TAB, IceModel, blank_pieces
from engine.libraries.sentencepiece import ModelMaker, SentencePieceModel
from engine.options import Option, Settings
from engine.pipeline import Blueprint, Encoder, Pipeline
from engine.vocabulary import MAX_SIZE

MODEL, CONFIG = FILES = ("ice_text.model", "tokenizer_config.json")
IMAGE_TOKENS = 20_000
LONGEST_BLANK = 80

SENTENCE_ENDS = (20007, 20031, 20035, 20027, 20012, 83823, 145670)
"""Megatron's, for GLM-130B."""
CHAT_ROLES = {
    "BOS": "<sop>",
    "EOS": "<eop>",
    "PAD": "<pad>",
    "UNK": "<unk>",
    "MASK": "[MASK]",
    "gMASK": "[gMASK]",
}
CHAT_SPECIALS = re.compile(r"(\[MASK\]|<sop>|<eop>|<pad>|<unk>)")

WHITESPACE_OPTIONS = (
    Option("linebreak", "Line breaks", "Each line feed becomes <n>.", default=True),
    Option("whitespaces", "Blanks", "Tabs become <|tab|>, and runs of spaces <|blank_N|>.", default=True),
    Option(
        "dummy_prefix", "Dummy prefix", "The text is encoded as if a space stood before it.", default=True
    ),
)
APPENDING_OPTIONS = (
    Option(
        "max_blank_length", "Longest blank", "The largest N of <|blank_N|>.", LONGEST_BLANK, range(1, 1025)
    ),
    Option("byte_fallback", "Byte fallback", "Unknown characters become their bytes.", default=True),
)


def matches(files: Files) -> bool:
    # Later ChatGLM models have a class of the same name, but a tokenizer.model of another kind.
    is_configured = b"num_image_tokens" in (config := files.contents([CONFIG]).get(CONFIG, b""))
    return files.has(MODEL) or (is_configured and b"ChatGLMTokenizer" in config)


def open(files: Files, model_of: ModelMaker = SentencePieceModel) -> Blueprint:
    files.require([MODEL], "GLM")
    data, origin = files.read(MODEL), str(files.folder / MODEL)
    base = model_of(data, origin)
    if NEWLINE not in base.pieces:
        raise InspectorError(f"{origin} is a SentencePiece model, but not icetk's: it has no piece <n>.")
    saved = files.contents([*FILES, "config.json"])
    is_chat = TAB in base.pieces
    return Blueprint(
        "ChatGLM-6B" if is_chat else "GLM-130B",
        f"SentencePiece {base.algorithm}",
        base.library,
        (
            options.add_special("[gMASK] and <sop> at the end" if is_chat else ""),
            options.parse_special(default=is_chat),
            *WHITESPACE_OPTIONS,
            *(() if is_chat else APPENDING_OPTIONS),
        ),
        _chatglm(files, base) if is_chat else _glm_130b(data, origin, model_of),
        native_files=lambda _: saved,
        max_length=files.max_length(),
    )


def _glm_130b(data: bytes, origin: str, model_of: ModelMaker) -> Callable[[Settings], Pipeline]:
    @lru_cache(maxsize=2)
    def completed(parse_special: bool, longest_blank: int, byte_fallback: bool) -> IceModel:
        proto = sentencepiece.parse_model(data)
        command_type = sentencepiece.USER_DEFINED if parse_special else sentencepiece.CONTROL
        for pieces, piece_type in (
            (COMMANDS, command_type),
            (blank_pieces(longest_blank), sentencepiece.USER_DEFINED),
            (BYTE_PIECES if byte_fallback else (), sentencepiece.BYTE),
        ):
            for piece in pieces:
                proto.pieces.add(piece=piece, score=0, type=piece_type)
        proto.trainer_spec.byte_fallback = byte_fallback
        return IceModel(model_of(proto.SerializeToString(), origin), IMAGE_TOKENS, longest_blank)

    def build(settings: Settings) -> Pipeline:
        ice = completed(settings["parse_special"], settings["max_blank_length"], settings["byte_fallback"])
        roles = {"EOS": ice.id_of("</s>"), "PAD": 0, "UNK": ice.id_of("<unk>")}
        roles |= {command.strip("<>"): ice.id_of(command) for command in COMMANDS}
        ends = (token_id for token_id in SENTENCE_ENDS if token_id < len(ice.vocabulary))
        roles |= {f"sentence end {ice.vocabulary.pieces[token_id]}": token_id for token_id in ends}
        return ice.pipeline(settings, roles)

    return build


def _chatglm(files: Files, model: SentencePieceModel) -> Callable[[Settings], Pipeline]:
    image_tokens = files.json(CONFIG).get("num_image_tokens", IMAGE_TOKENS)
    if type(image_tokens) is not int or not 0 <= image_tokens < MAX_SIZE:
        raise InspectorError(f"num_image_tokens in {files.folder / CONFIG} is not a number of tokens.")
    ice = IceModel(model, image_tokens, LONGEST_BLANK)
    roles = {role: ice.id_of(piece) for role, piece in CHAT_ROLES.items()}

    def build(settings: Settings) -> Pipeline:
        after = (roles["gMASK"], roles["BOS"]) if settings["add_special"] else ()
        pipeline = replace(ice.pipeline(settings, roles), after=after, pads_left=True)
        if not settings["parse_special"]:
            return pipeline
        return replace(
            pipeline, encode=lambda source: Tokens.joined(_around_specials(source, ice, pipeline.encode))
        )

    return build


def _around_specials(source: bytes, ice: IceModel, encode: Encoder) -> Iterator[Tokens]:
    """As transformers 4 does it: the whitespace beside a special token is stripped."""
    parts, byte_start = CHAT_SPECIALS.split(source.decode()), 0
    for index, part in enumerate(parts):
        size = len(part.encode())
        if index % 2:
            yield Tokens.single(ice.id_of(part), byte_start, byte_start + size)
        else:
            rest = part.lstrip() if index else part
            if kept := rest.rstrip() if index + 1 < len(parts) else rest:
                yield encode(kept.encode()).shifted(byte_start + size - len(rest.encode()))
        byte_start += size
        checkpoint()

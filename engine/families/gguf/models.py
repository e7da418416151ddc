"""llama.cpp's algorithms, set up in the libraries that we run. They see the text between special tokens."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from engine.errors import InspectorError
from engine.families.gguf.description import Description, TokenType
from engine.families.gguf.schemes import Scheme
from engine.libraries import byte_level, sentencepiece
from engine.libraries.sentencepiece import SPACE, SentencePieceModel
from engine.libraries.tokenizers import TokenizersModel
from engine.libraries.tokenizers_stages import Stage

Model = TokenizersModel | SentencePieceModel
BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]
LONGEST_WORD_CHARS = 1000
"""The library's WordPiece takes cubic time in a word's length, so a longer word is unknown."""

CONTROLS = r"[\p{Cc}\p{Cf}\p{Co}\x{FFFD}&&[^\s]]"
IDEOGRAPHS = (
    r"\x{4E00}-\x{9FFF}\x{3400}-\x{4DBF}\x{20000}-\x{2A6DF}\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}"
    r"\x{F900}-\x{FAFF}\x{2F800}-\x{2FA1F}"
)
WORDS_BY_THEMSELVES = rf"[\p{{P}}$+<=>^`|~{IDEOGRAPHS}]"


def model_of(description: Description, scheme: Scheme) -> Model:
    if description.has_merges:
        return _merging(description, scheme)
    return _wordpiece(description) if description.model == "bert" else _sentencepiece(description)


def _merging(description: Description, scheme: Scheme) -> TokenizersModel:
    ids = description.ids
    model = {
        "type": "BPE",
        "vocab": ids,
        "merges": _usable_merges(description.strings("merges"), ids),
        "ignore_merges": scheme.ignore_merges,
        "byte_fallback": not description.is_byte_level,
    }
    splits = [_split(pattern) for pattern in scheme.patterns]
    if not description.is_byte_level:
        return _assembled(
            description, model, [{"type": "Replace", "pattern": {"String": " "}, "content": SPACE}], splits
        )
    splits.append({"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False})
    # Both drop a byte that has no token, but only the library would then merge across the gap.
    if missing := "".join(rf"\x{{{ord(sign):X}}}" for sign in byte_level.ALPHABET if sign not in ids):
        splits.append(_split(f"[{missing}]", "Removed"))
    return _assembled(description, model, [], splits)


def _usable_merges(merges: Sequence[str], ids: Mapping[str, int]) -> list[tuple[str, str]]:
    """The library refuses a merge of or to a missing piece, and would rank a repeated one last."""
    usable = []
    for merge in dict.fromkeys(merges):
        gap = merge.find(" ", 1)
        left, right = merge[:gap], merge[gap + 1 :]
        if gap > 0 and left in ids and right in ids and left + right in ids:
            usable.append((left, right))
    return usable


def _wordpiece(description: Description) -> TokenizersModel:
    lowercase = description.flag("normalizer.lowercase", True)
    normalizers = [_replace(CONTROLS, "")]
    if description.flag("normalizer.strip_accents", lowercase):
        # llama.cpp keeps only the first character of a decomposition, which for a Hangul syllable is its
        # first consonant. A control character, of which none is left by now, marks where the syllable ends.
        normalizers += [
            _replace(r"(?<=[\x{AC00}-\x{D7A3}])", "\x01"),
            {"type": "NFD"},
            _replace(r"[\x{1161}-\x{11C2}]{1,2}\x01|\p{M}", ""),
        ]
    if lowercase:
        normalizers.append({"type": "Lowercase"})
    # The file marks a word's first piece with ▁, where the original marks the others with ##.
    word_start = {"type": "Metaspace", "replacement": SPACE, "prepend_scheme": "always", "split": False}
    model = {
        "type": "WordPiece",
        "vocab": description.ids,
        "unk_token": description.pieces[_unknown_id(description)],
        "continuing_subword_prefix": "",
        "max_input_chars_per_word": LONGEST_WORD_CHARS + len(SPACE),
    }
    splits = [{"type": "WhitespaceSplit"}, _split(WORDS_BY_THEMSELVES), word_start]
    return _assembled(description, model, normalizers, splits)


def _sentencepiece(description: Description) -> SentencePieceModel:
    is_unigram = description.model == "t5"
    proto = sentencepiece.parse_model(b"")
    proto.trainer_spec.model_type = proto.trainer_spec.UNIGRAM if is_unigram else proto.trainer_spec.BPE
    merges_spaces = is_unigram and description.flag("remove_extra_whitespaces")
    proto.normalizer_spec.remove_extra_whitespaces = merges_spaces
    proto.normalizer_spec.add_dummy_prefix = merges_spaces or description.flag("add_space_prefix")

    # llama.cpp merges its way to a token of any type, but its Unigram passes over these.
    types = [TokenType.NORMAL] * len(description.pieces)
    if is_unigram:
        proto.normalizer_spec.precompiled_charsmap = description.numbers("precompiled_charsmap").tobytes()
        for token_id in description.ids_of_type(TokenType.CONTROL, TokenType.UNKNOWN, TokenType.BYTE):
            types[token_id] = TokenType.CONTROL
    elif all(piece in description.ids for piece in BYTE_PIECES):
        proto.trainer_spec.byte_fallback = True
        for piece in BYTE_PIECES:
            types[description.ids[piece]] = TokenType.BYTE
    types[_unknown_id(description)] = TokenType.UNKNOWN

    add, scores = proto.pieces.add, description.scores.tolist()
    for token_id, piece in enumerate(description.pieces):
        if description.ids[piece] == token_id and "\0" not in piece:
            add(piece=piece, score=scores[token_id], type=types[token_id])
        else:
            # The library refuses such a piece. No text matches its stand-in, since spaces become ▁.
            add(piece=f" {token_id}", type=types[token_id])
    return SentencePieceModel(proto.SerializeToString(), f"The tokenizer in {description.origin}")


def _unknown_id(description: Description) -> int:
    if "UNK" not in description.roles:
        raise InspectorError(f"{description.origin} names no unknown token. Convert the model again.")
    return description.roles["UNK"]


def _assembled(
    description: Description, model: dict[str, Any], normalizers: list[Stage], splits: list[Stage]
) -> TokenizersModel:
    document = {
        "normalizer": {"type": "Sequence", "normalizers": normalizers} if normalizers else None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splits},
        "model": model,
    }
    return TokenizersModel(json.dumps(document).encode(), f"The tokenizer in {description.origin}")


def _split(pattern: str, behavior: str = "Isolated") -> Stage:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": False}


def _replace(pattern: str, content: str) -> Stage:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}

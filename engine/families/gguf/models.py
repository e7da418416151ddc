"""llama.cpp's algorithms, set up in the libraries that we run. They see the text between special tokens."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.alignment.cuts import AT_SPACES
from engine.arrays import Ids, Offsets, flattened
from engine.errors import InspectorError
from engine.families.gguf.description import Description, TokenType
from engine.families.gguf.schemes import Scheme
from engine.libraries import byte_level, sentencepiece
from engine.libraries.byte_fallback import BYTE_PIECES
from engine.libraries.sentencepiece import SPACE, SentencePieceModel
from engine.libraries.tokenizers import TokenizersModel
from engine.libraries.tokenizers_stages import BYTE_LEVEL, Stage, replace_stage, split_stage

Model = TokenizersModel | SentencePieceModel
LONGEST_WORD_CHARS = 1000
"""The library's WordPiece takes cubic time in a word's length, so a longer word is unknown."""

CONTROLS = r"[\p{Cc}\p{Cf}\p{Co}\x{FFFD}&&[^\s]]"
FOLLOWERS = r"[\p{M}\x{1161}-\x{11C2}]"
"""What may follow the first character of a decomposition."""
IDEOGRAPHS = (
    r"\x{4E00}-\x{9FFF}\x{3400}-\x{4DBF}\x{20000}-\x{2A6DF}\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}"
    r"\x{F900}-\x{FAFF}\x{2F800}-\x{2FA1F}"
)
WORDS_BY_THEMSELVES = rf"\p{{P}}$+<=>^`|~{IDEOGRAPHS}"


class ExactUnigram(SentencePieceModel):
    """SentencePiece normalises, but `tokenizers` finds the best path.

    Like llama.cpp, it adds the scores up in double precision. That is exact, so the tokens of a word
    do not depend on how much text came before it.
    """

    def __init__(self, data: bytes, origin: str) -> None:
        import tokenizers

        super().__init__(data, origin)
        self.library = f"tokenizers {tokenizers.__version__}"
        self.cuts = AT_SPACES
        pieces = list(self.pieces)
        for token_id in np.flatnonzero(self.types != TokenType.NORMAL).tolist():
            pieces[token_id] = _stand_in(token_id)
        scored = list(zip(pieces, self.scores.tolist(), strict=True))
        self._lattice = tokenizers.Tokenizer(tokenizers.models.Unigram(scored, self.unknown_id))

    def encode_batch(self, texts: Sequence[bytes]) -> tuple[Ids, Offsets]:
        normalized = [self.processor.normalize(text).decode() for text in texts]
        return flattened([np.array(row.ids, np.int32) for row in self._lattice.encode_batch_fast(normalized)])


def model_of(description: Description, scheme: Scheme, is_later: bool) -> Model:
    """`is_later` asks for the rules of llama.cpp's later builds."""
    if description.has_merges:
        return _merging(description, scheme, (is_later and scheme.later_patterns) or scheme.patterns)
    return _wordpiece(description, is_later) if description.model == "bert" else _sentencepiece(description)


def _merging(description: Description, scheme: Scheme, patterns: Sequence[str]) -> TokenizersModel:
    ids = description.ids
    merges: Sequence[object] = list(description.merges)
    # Strings load twice as fast as pairs, but the library takes one that begins so for a comment.
    if any(merge.startswith("#version") for merge in description.merges):
        merges = [merge.split(" ") for merge in description.merges]
    model = {
        "type": "BPE",
        "vocab": ids,
        "merges": merges,
        "ignore_merges": scheme.ignore_merges,
        "byte_fallback": not description.is_byte_level,
    }
    splits = [split_stage(pattern) for pattern in patterns]
    normalizers = []
    if description.is_byte_level:
        splits.append(BYTE_LEVEL)
        # Both drop a byte that has no token, but only the library would then merge across the gap.
        if missing := "".join(rf"\x{{{ord(sign):X}}}" for sign in byte_level.ALPHABET if sign not in ids):
            splits.append(split_stage(f"[{missing}]", "Removed"))
    else:
        normalizers.append({"type": "Replace", "pattern": {"String": " "}, "content": SPACE})
    return _assembled(description, model, normalizers, splits)


def _wordpiece(description: Description, drops_marks: bool) -> TokenizersModel:
    lowercase = description.flag("normalizer.lowercase", True)
    normalizers = [replace_stage(CONTROLS, "")]
    if description.flag("normalizer.strip_accents", lowercase):
        # llama.cpp keeps only the first character of a decomposition, which for a Hangul syllable is its
        # first consonant. A control character, of which none is left by now, shields what came by itself.
        normalizers += [
            # The library panics on an empty match at the very start.
            {"type": "Prepend", "prepend": "\x01"},
            replace_stage(f"(?={FOLLOWERS})", "\x01"),
            {"type": "NFD"},
            replace_stage(rf"(?<!\x01){FOLLOWERS}|\x01", ""),
            *([replace_stage(r"\p{M}", "")] if drops_marks else []),
        ]
    if lowercase:
        normalizers.append({"type": "Lowercase"})
    # The file marks a word's first piece with ▁, where the original marks the others with ##.
    # One that is typed there would pass for that mark, though it makes the word unknown.
    normalizers.append(replace_stage(rf"(?<![^\s{WORDS_BY_THEMSELVES}]){SPACE}", "\ufffd"))
    word_start = {"type": "Metaspace", "replacement": SPACE, "prepend_scheme": "always", "split": False}
    model = {
        "type": "WordPiece",
        "vocab": description.ids,
        "unk_token": description.pieces[_unknown_id(description)],
        "continuing_subword_prefix": "",
        "max_input_chars_per_word": LONGEST_WORD_CHARS + len(SPACE),
    }
    splits = [{"type": "WhitespaceSplit"}, split_stage(f"[{WORDS_BY_THEMSELVES}]"), word_start]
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
            # The library refuses such a piece.
            add(piece=_stand_in(token_id), type=types[token_id])
    model_type = ExactUnigram if is_unigram else SentencePieceModel
    return model_type(proto.SerializeToString(), f"The tokenizer in {description.origin}")


def _stand_in(token_id: int) -> str:
    """A piece that no text matches, since spaces become ▁."""
    return f" {token_id}"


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

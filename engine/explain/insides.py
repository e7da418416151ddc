"""One view of each library's normalizer, pre-tokenizer and model. A symbol is a piece as bytes."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from engine.display import visible_bytes
from engine.libraries import sentencepiece
from engine.libraries.sentencepiece import SPACE, SentencePieceModel
from engine.libraries.tiktoken import RankModel
from engine.libraries.tokenizers import TokenizersModel
from engine.vocabulary import Token

PATTERN_SECONDS = 1


class PreToken(NamedTuple):
    spelling: bytes
    char_start: int
    char_end: int


class Merge(NamedTuple):
    rank: float
    symbol: bytes


class Insides:
    """The defaults are those of a model with no stages before it."""

    algorithm = "BPE"
    has_normalizer = has_pre_tokenizer = False
    looks_words_up = False
    """A pre-token that is in the vocabulary skips the merges."""
    space_marker = " "
    word_prefix = ""
    """Marks a piece that goes on with a word."""
    longest_word: int | None = None

    def normalize(self, text: str) -> str:
        return text

    def pre_tokenize(self, text: str) -> list[PreToken]:
        return [PreToken(self.spelling_of_text(text), 0, len(text))]

    def symbol_of(self, token: Token) -> bytes:
        return token.piece.encode(errors="replace")

    def spelling(self, symbol: bytes) -> bytes:
        """What the symbol takes of a pre-token."""
        return symbol.replace(self.space_marker.encode(), b" ")

    def spelling_of_text(self, normalized: str) -> bytes:
        """What a stretch of the normalised text takes of a pre-token."""
        return normalized.replace(self.space_marker, " ").encode()

    def piece_of(self, text: str) -> str:
        """The inverse of `spelling`, less any marks for a word's inside or end."""
        return text.replace(" ", self.space_marker)

    def label(self, symbol: bytes) -> str:
        return visible_bytes(symbol)

    def letters(self, symbol: bytes) -> list[bytes]:
        """What merging begins with."""
        return [letter.encode() for letter in symbol.decode()]

    def merge(self, left: bytes, right: bytes) -> Merge | None:
        raise NotImplementedError

    def score(self, piece: str) -> float | None:
        """None if the model cannot choose this piece, and 0 if it has no scores."""
        raise NotImplementedError


@lru_cache(maxsize=1)
def insides_of(model: object) -> Insides | None:
    """None for a model that cannot be looked into, such as a Python class."""
    match model:
        case TokenizersModel():
            return _Tokenizers(model)
        case SentencePieceModel():
            return _SentencePiece(model)
        case RankModel():
            return _Ranks(model)
    return None


class _Ranks(Insides):
    has_pre_tokenizer = looks_words_up = True

    def __init__(self, model: RankModel) -> None:
        self._model = model

    def pre_tokenize(self, text: str) -> list[PreToken]:
        # tiktoken does not expose its splits. Its `$` is the very end, and not also before a last line feed.
        pattern = regex.sub(r"(?<=\+)\$", r"\\Z", self._model.pattern)
        try:
            matches = list(regex.finditer(pattern, text, regex.V1 | regex.U, timeout=PATTERN_SECONDS))
        except (regex.error, TimeoutError):
            return []
        return [PreToken(match[0].encode(), *match.span()) for match in matches]

    def symbol_of(self, token: Token) -> bytes:
        return token.bytes

    def letters(self, symbol: bytes) -> list[bytes]:
        return [bytes([byte]) for byte in symbol]

    def merge(self, left: bytes, right: bytes) -> Merge | None:
        token_id = self._model.ranks.get(left + right)
        rank = None if token_id is None else self._model.vocabulary[token_id].score
        return None if rank is None else Merge(rank, left + right)


class _SentencePiece(Insides):
    has_normalizer = True
    space_marker = SPACE

    def __init__(self, model: SentencePieceModel) -> None:
        self._model, self.algorithm = model, model.algorithm

    def normalize(self, text: str) -> str:
        return str(self._model.processor.normalize(text))

    def merge(self, left: bytes, right: bytes) -> Merge | None:
        # The trainer makes each score minus the rank. Subtracting from 0 keeps rank 0 from showing as -0.
        score = self.score((left + right).decode())
        return None if score is None else Merge(0 - score, left + right)

    def score(self, piece: str) -> float | None:
        index = self._model.processor.piece_to_id(piece)
        is_barred = self._model.types[index] in (
            sentencepiece.UNKNOWN,
            sentencepiece.CONTROL,
            sentencepiece.BYTE,
        )
        return None if is_barred else float(self._model.scores[index])


class _Tokenizers(Insides):
    def __init__(self, model: TokenizersModel) -> None:
        self._model, self.algorithm, inner = model, model.algorithm, model.backend.model
        self.has_normalizer = bool(model.stages.normalizers)
        self.has_pre_tokenizer = bool(model.stages.pre_tokenizers)
        self.space_marker = model.stages.space_marker
        self.looks_words_up = getattr(inner, "ignore_merges", False)
        self.longest_word = getattr(inner, "max_input_chars_per_word", None)
        self.word_prefix = model.word_prefix

    def normalize(self, text: str) -> str:
        return str(self._model.backend.normalizer.normalize_str(text)) if self.has_normalizer else text

    def pre_tokenize(self, text: str) -> list[PreToken]:
        splitter = self._model.backend.pre_tokenizer
        splits = splitter.pre_tokenize_str(text) if splitter else [(text, (0, len(text)))]
        spellings = self._model.stages.spellings_of([split for split, _ in splits])
        return [PreToken(spelling, *span) for spelling, (_, span) in zip(spellings, splits, strict=True)]

    def spelling(self, symbol: bytes) -> bytes:
        return self._model.stages.spellings_of([self._bare(symbol.decode())])[0]

    def label(self, symbol: bytes) -> str:
        return visible_bytes(self.spelling(symbol) if self._model.stages.is_byte_level else symbol)

    def letters(self, symbol: bytes) -> list[bytes]:
        piece = symbol.decode()
        bare = self._bare(piece)
        head = self.word_prefix if piece.startswith(self.word_prefix + bare) else ""
        letters = [head + bare[0], *(self.word_prefix + letter for letter in bare[1:])]
        letters[-1] += piece[len(head + bare) :]
        return [letter.encode() for letter in letters]

    def merge(self, left: bytes, right: bytes) -> Merge | None:
        rank = self._ranks.get((left.decode(), right.decode()))
        return None if rank is None else Merge(rank, left + right.removeprefix(self.word_prefix.encode()))

    def score(self, piece: str) -> float | None:
        token_id = self._model.backend.model.token_to_id(piece)
        return None if token_id is None else self._model.vocabulary[token_id].score or 0.0

    def _bare(self, piece: str) -> str:
        return piece.removeprefix(self.word_prefix).removesuffix(self._model.word_suffix) or piece

    @cached_property
    def _ranks(self) -> dict[tuple[str, str], int]:
        return {(left, right): rank for rank, (left, right) in enumerate(self._model.merges)}

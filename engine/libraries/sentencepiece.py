"""A SentencePiece model, with spans."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from engine import waiting
from engine.alignment.cuts import AT_WORD_ENDS
from engine.alignment.matching import Matcher
from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from engine.alignment.words import by_words, separators_of
from engine.arrays import Flags, Ids, Offsets, boundaries_of, flattened, lengths_of, ranges_of
from engine.errors import library_errors
from engine.libraries.byte_fallback import byte_of
from engine.pipeline import FastPath
from engine.vocabulary import Kind, Vocabulary

SPACE = "▁"
MODEL_START = re.compile(rb"\n[\x03-\x7f]\n[\x01-\x7d]", re.DOTALL)
"""A model begins with its first piece: field 1 of the model, holding field 1 of the piece."""
ALGORITHMS = {1: "Unigram", 2: "BPE", 3: "Word", 4: "Character"}
UNKNOWN, CONTROL, USER_DEFINED, BYTE = 2, 3, 4, 6
LETTER_BY_LETTER = {"nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf"}
SHARED_FROM_BYTES = 600_000
REPEATS_FROM_PARTS = 100
NO_SPECIALS: Mapping[bytes, int] = {}


def is_model(head: bytes) -> bool:
    return bool(MODEL_START.match(head))


def parse_model(data: bytes) -> Any:
    """The model's protocol buffer, to read or to change."""
    from sentencepiece import sentencepiece_model_pb2

    return sentencepiece_model_pb2.ModelProto.FromString(data)


class SentencePieceModel:
    def __init__(self, data: bytes, origin: str) -> None:
        import sentencepiece

        with library_errors(f"{origin} is not a whole SentencePiece model"):
            self.processor: Any = sentencepiece.SentencePieceProcessor(model_proto=data)
            self.proto = parse_model(data)
            self.pieces: list[str] = self.processor.id_to_piece(list(range(len(self.processor))))
        self.origin = origin
        self.library = f"sentencepiece {sentencepiece.__version__}"
        self.algorithm = ALGORITHMS[self.proto.trainer_spec.model_type]
        # Unigram adds its scores up in floating point, so any token may depend on all the text before it.
        self.cuts = AT_WORD_ENDS if self.algorithm == "BPE" else None

        self.types = np.array([piece.type for piece in self.proto.pieces], np.uint8)
        # `unk_id` is -1 unless the piece has the name that the trainer's settings expect.
        (self.unknown_id,) = self.ids_of_type(UNKNOWN)
        self.scores = np.array(self.processor.get_score(list(range(len(self.pieces)))), np.float32)
        self.spellings = [piece.replace(SPACE, " ").encode() for piece in self.pieces]
        for token_id in self.ids_of_type(BYTE):
            self.spellings[token_id] = byte_of(self.pieces[token_id])
        for token_id in self.ids_of_type(CONTROL):
            self.spellings[token_id] = self.pieces[token_id].encode()
        self._lengths = lengths_of(self.spellings)
        self._matcher = Matcher(lambda text: self.processor.normalize(text).replace(SPACE, " "))

    def ids_of_type(self, piece_type: int, first_id: int = 0) -> list[int]:
        return list((first_id + np.flatnonzero(self.types == piece_type)).tolist())

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self.vocabulary_of(self.pieces, self.spellings)

    def vocabulary_of(
        self, pieces: list[str], spellings: list[bytes], *, special: Sequence[int] = (), first_id: int = 0
    ) -> Vocabulary:
        """A vocabulary with more tokens than the model, whose pieces have the ids from `first_id` on."""
        scores = np.full(len(pieces), np.nan, np.float32)
        scores[first_id : first_id + len(self.scores)] = self.scores
        return Vocabulary(
            pieces,
            spellings,
            unknown=[first_id + self.unknown_id],
            special=[*self.ids_of_type(CONTROL, first_id), *special],
            added=self.ids_of_type(USER_DEFINED, first_id),
            byte_fallback=self.ids_of_type(BYTE, first_id),
            scores=scores,
        )

    @property
    def roles(self) -> dict[str, int]:
        model = self.processor
        roles = {"BOS": model.bos_id(), "EOS": model.eos_id(), "PAD": model.pad_id(), "UNK": model.unk_id()}
        return {role: token_id for role, token_id in roles.items() if token_id >= 0}

    def fast_path(self, splitters: Iterable[bytes] = ()) -> FastPath | None:
        """For `encode`. It declines texts with any of the `splitters`, at which a family parts them."""
        rules = self.proto.normalizer_spec
        is_identity = not rules.precompiled_charsmap
        # These rules may turn a word's end into a blank, which must not join the next word's.
        is_local = is_identity or (rules.name in LETTER_BY_LETTER and rules.remove_extra_whitespaces)
        if self.algorithm != "BPE" or not is_local:
            return None
        separators = separators_of(self.spellings)
        if rules.remove_extra_whitespaces:
            separators = separators.replace(b"\n", b"")
        return by_words(self.encode, separators, frozenset({SPACE.encode(), *splitters}))

    def encode(self, source: bytes) -> Tokens:
        if len(source) < SHARED_FROM_BYTES:
            return self.encode_parts(source, [source], NO_SPECIALS)
        # A model with no cuts has one core for its ids, which leaves another for the alignment.
        with waiting.Cores() as cores:
            encoded = cores.begin(self.encode_batch, [source])
            rewrite = self._matcher.trace(Rewrite(source), spelled := self._normalize(source))
            ids, _ = waiting.finish(encoded)
        lengths = self._lengths.take(ids)
        self._measure_unknown(ids, lengths, ids == self.unknown_id, spelled, NO_SPECIALS)
        return rewrite.carry_back(Tokens.end_to_end(ids, lengths)) if rewrite else Tokens.unaligned(ids)

    def encode_parts(self, source: bytes, parts: Sequence[bytes], specials: Mapping[bytes, int]) -> Tokens:
        """Encode each part of `source` by itself. A part that is one of `specials` becomes that id."""
        return self.align(source, *self.spell_parts(parts, specials))

    def align(self, source: bytes, ids: Ids, lengths: Offsets, spelled: bytes) -> Tokens:
        """Spans in `source` for what `spell_parts` gives."""
        tokens = self._matcher.align(source, ids, lengths, spelled)
        return Tokens.unaligned(ids) if tokens is None else tokens

    def spell_parts(
        self, parts: Sequence[bytes], specials: Mapping[bytes, int]
    ) -> tuple[Ids, Offsets, bytes]:
        """The ids of `parts`, how many bytes of the normalised text each takes, and that text."""
        is_special = np.array([part in specials for part in parts], np.bool_)
        ids, boundaries = self._encode_each_once([b"" if part in specials else part for part in parts])
        lengths = self._lengths.take(ids)
        unknown = ids == self.unknown_id
        literals = [part for part in parts if part in specials]
        if literals:
            places = boundaries[:-1][is_special]
            ids = np.insert(ids, places, [specials[part] for part in literals])
            lengths = np.insert(lengths, places, list(map(len, literals)))
            unknown = np.insert(unknown, places, False)
        normalized = {part: part if part in specials else self._normalize(part) for part in set(parts)}
        spelled = b"".join(map(normalized.__getitem__, parts))
        self._measure_unknown(ids, lengths, unknown, spelled, specials)
        return ids, lengths, spelled

    def encode_batch(self, texts: Sequence[bytes]) -> tuple[Ids, Offsets]:
        return flattened(self.processor.encode(list(texts), return_type="numpy", num_threads=1))

    def decode(self, ids: Ids) -> str:
        return str(self.processor.decode(np.ascontiguousarray(ids)))

    def _encode_each_once(self, texts: Sequence[bytes]) -> tuple[Ids, Offsets]:
        """The library takes most of a kilobyte for each text, and a million line ends make two million."""
        if len(texts) < REPEATS_FROM_PARTS:
            return self.encode_batch(texts)
        distinct = {text: number for number, text in enumerate(set(texts))}
        ids, boundaries = self.encode_batch(list(distinct))
        numbers = np.fromiter(map(distinct.__getitem__, texts), np.intp, len(texts))
        counts = np.diff(boundaries).take(numbers)
        return ids.take(ranges_of(boundaries.take(numbers), counts)), boundaries_of(counts)

    def _normalize(self, text: bytes) -> bytes:
        return bytes(self.processor.normalize(text)).replace(SPACE.encode(), b" ")

    def _measure_unknown(
        self, ids: Ids, lengths: Offsets, is_unknown: Flags, spelled: bytes, specials: Mapping[bytes, int]
    ) -> None:
        """An unknown token takes all the text up to where the next token is spelled."""
        if not len(unknown := np.flatnonzero(is_unknown)):
            return
        literals = {token_id: part for part, token_id in specials.items()}
        lengths[unknown] = 0
        taken = 0
        following_ids = np.append(ids, -1)[unknown + 1].tolist()
        known_starts = boundaries_of(lengths)[unknown].tolist()
        for index, known_start, following in zip(unknown.tolist(), known_starts, following_ids, strict=True):
            start = known_start + taken
            if following < 0:
                end = len(spelled)
            else:
                end = spelled.find(literals.get(following) or self.spellings[following], start + 1)
            lengths[index] = length = max(end - start, 0)
            taken += length


ModelMaker = Callable[[bytes, str], SentencePieceModel]
"""Takes a model's file and its origin. Another environment's may stand in for the class itself."""


def decode_around_specials(ids: Ids, vocabulary: Vocabulary, decode: Callable[[Ids], str]) -> str:
    """Spell special tokens out, where SentencePiece would drop them, and `decode` each run between."""
    ids = ids[vocabulary.kinds[ids] != Kind.UNUSED.code]
    places = np.flatnonzero(vocabulary.is_special[ids]).tolist()
    parts = []
    for special, following in pairwise((-1, *places, len(ids))):
        if special >= 0:
            parts.append(vocabulary.spellings[ids[special]].decode())
        if following > special + 1:
            parts.append(decode(ids[special + 1 : following]))
    return "".join(parts)

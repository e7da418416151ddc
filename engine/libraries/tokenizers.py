"""A Hugging Face `tokenizers` pipeline, with spans."""

import codecs
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from engine import utf8
from engine.alignment.cuts import AT_SPACES, AT_WORD_ENDS, LONGEST_CROSSING_BYTES, Cuts
from engine.alignment.matching import Matcher
from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from engine.alignment.words import by_words, separators_of
from engine.arrays import Ids, Offsets, boundaries_of, lengths_of
from engine.errors import InspectorError, library_errors
from engine.libraries import fastokens
from engine.libraries.tokenizers_backend import Loaded, load_backend
from engine.libraries.tokenizers_pieces import OwnPieces, own_pieces
from engine.libraries.tokenizers_stages import Stages
from engine.pipeline import FastPath
from engine.vocabulary import Scores, Vocabulary, merge_ranks

PLACEHOLDER_ID = 2**31 - 1
"""Stands for the text when the post-processor is asked what it adds."""


class TokenizersModel:
    def __init__(self, document: bytes, origin: str, *, exact_scores: bool = False) -> None:
        import tokenizers

        self._exact_scores = exact_scores
        self.document, self.origin = document.removeprefix(codecs.BOM_UTF8), origin
        self.library = f"tokenizers {tokenizers.__version__}"
        self.backend, unigram = self.load()
        self.stages = Stages.of(self.backend)
        self.truncation: dict[str, Any] | None = self.backend.truncation
        self.padding: dict[str, Any] | None = self.backend.padding
        self.dropout: float | None = getattr(self.backend.model, "dropout", None)
        self.post_processor: Any = self.backend.post_processor
        self.added_tokens: dict[int, Any] = self.backend.get_added_tokens_decoder()
        _strip_for_inspection(self.backend)

        self.algorithm = type(self.backend.model).__name__
        self.word_prefix: str = getattr(self.backend.model, "continuing_subword_prefix", None) or ""
        self.word_suffix: str = getattr(self.backend.model, "end_of_word_suffix", None) or ""
        self._is_plain_bpe = self.algorithm == "BPE" and not (self.word_prefix or self.word_suffix)
        spell = partial(self.stages.spellings_of, prefix=self.word_prefix, suffix=self.word_suffix)
        own = own_pieces(self.backend, unigram, origin, spell, self.stages.is_byte_level)
        self.declared_unknown_id = own.unknown_id
        self.unknown_id = None if own.spells_any_text else own.unknown_id
        """Set only if the model may really emit it."""
        self.vocabulary = self._vocabulary(own)
        self._matcher = Matcher(self._normalize, drops_bytes=self.stages.is_byte_level)
        self.only_joins = [stage["type"] for stage in self.stages.decoders] == ["ByteLevel"]
        # Such a pipeline can lose text but never change or add any, so equal length proves equal text.
        self.only_splits = self.stages.is_byte_level and not (
            self.stages.normalizers
            or self.stages.adds_prefix
            or self.word_suffix
            or self._adds_over_pieces(own)
        )

    @cached_property
    def frame(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The ids that the post-processor puts before and after a text."""
        from tokenizers import Encoding

        if self.post_processor is None:
            return (), ()
        text = Encoding()
        text.pad(1, pad_id=PLACEHOLDER_ID)
        with library_errors(f"The post-processor of {self.origin} fails"):
            ids = self.post_processor.process(text).ids
            place = ids.index(PLACEHOLDER_ID)
        if strays := [i for i in ids if i != PLACEHOLDER_ID and i >= len(self.vocabulary)]:
            raise InspectorError(
                f"The post_processor of {self.origin} adds the id {strays[0]} to every text, but the "
                f"vocabulary ends at {len(self.vocabulary) - 1}. Add that token, or correct its id there."
            )
        return tuple(ids[:place]), tuple(ids[place + 1 :])

    @property
    def cuts(self) -> Cuts | None:
        longest_added = max((len(token.content.encode()) for token in self.added_tokens.values()), default=0)
        counts_from_start = any(stage["type"] == "FixedLength" for stage in self.stages.pre_tokenizers)
        if counts_from_start or longest_added > LONGEST_CROSSING_BYTES:
            return None
        if self.algorithm == "Unigram":
            return AT_SPACES if self.stages.splits_at_spaces else None
        return AT_WORD_ENDS

    def fast_path(self, parse_special: bool) -> FastPath | None:
        if self._fast_model:
            return self._fast_model.path(parse_special)
        exceptions = {token.content for token in self.added_tokens.values()} | {self.stages.space_marker}
        return by_words(
            partial(self.encode, parse_special=parse_special),
            self._word_separators,
            frozenset(map(str.encode, exceptions - {" "})),
        )

    def encode(self, source: bytes, parse_special: bool = True) -> Tokens:
        backend, text = self._backend(parse_special), source.decode()
        # The batch calls release the GIL; encode() would freeze the window.
        call = backend.encode_batch_fast if self.unknown_id is None else backend.encode_batch
        with self._explained():
            (encoded,) = call([text], add_special_tokens=False)
        ids = np.array(encoded.ids, np.int32)
        unknown = np.flatnonzero(ids == self.unknown_id).tolist() if self.unknown_id is not None else []
        unknown_texts = self._unknown_texts(encoded, text, unknown)
        tokens = self.align(source, ids, dict(zip(unknown, unknown_texts, strict=True)))
        return self._from_offsets(source, backend) if tokens is None else tokens

    def align(self, source: bytes, ids: Ids, unknown: dict[int, bytes] | None = None) -> Tokens | None:
        """Spans for `ids`, given the text of each unknown token by its index."""
        lengths = self.vocabulary.lengths.take(ids)
        if self.only_splits and not unknown and lengths.sum() == len(source):
            return Tokens.end_to_end(ids, lengths)
        spelled = self.vocabulary.spell(ids)
        if unknown:
            places, boundaries = np.array(list(unknown)), boundaries_of(lengths)
            stretches = boundaries[places].tolist(), boundaries[places + 1].tolist(), unknown.values()
            spelled = Rewrite(spelled).replace(zip(*stretches, strict=True)).text
            lengths[places] = list(map(len, unknown.values()))
        return self._matcher.align(source, ids, lengths, spelled)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with library_errors(f"{self.library} cannot encode this text"):
                yield
        except InspectorError as error:
            if "retry-limit" not in str(error):
                raise
            raise InspectorError(
                "A regular expression in this tokenizer backtracks without end on this text. "
                "Look in its normalizer and pre-tokenizer for a repeat inside a repeat."
            ) from error

    def encode_batch(self, texts: Sequence[bytes], parse_special: bool = True) -> tuple[Ids, Offsets]:
        with self._explained():
            encoded = self._backend(parse_special).encode_batch_fast(
                [text.decode() for text in texts], add_special_tokens=False
            )
        boundaries = boundaries_of(lengths_of(encoded))
        ids = chain.from_iterable(row.ids for row in encoded)
        return np.fromiter(ids, np.int32, boundaries[-1]), boundaries

    def decode(self, ids: Ids) -> str:
        if self.only_joins:
            # The library's decoder would read added tokens in the byte alphabet.
            return self.vocabulary.spell(ids).decode(errors="replace")
        return str(self.backend.decode_batch([ids.tolist()], skip_special_tokens=False)[0])

    @cached_property
    def _fast_model(self) -> fastokens.FastModel | None:
        is_tested = self._is_plain_bpe and not self.dropout and fastokens.can_run(self.stages)
        if not is_tested or self.unknown_id is not None:
            return None

        def document() -> dict[str, Any]:
            stored = json.loads(self.document)
            return {key: stored.get(key) for key in ("added_tokens", "normalizer", "pre_tokenizer", "model")}

        added = self.added_tokens.values()
        declined = [token.content for token in added if token.lstrip or token.rstrip or token.single_word]
        return fastokens.FastModel(document, self.align, declined=declined)

    @cached_property
    def _word_separators(self) -> bytes:
        added = self.added_tokens.values()
        # Such a token matches the normalised text, which may differ from what is searched for exceptions.
        if self.stages.changes_letters and any(token.normalized for token in added):
            return b""
        if self.stages.keeps_words_apart:
            return bytes(
                blank for blank in b" \t\n\r" if self._normalize(f"0{blank:c}0").split() == ["0", "0"]
            )
        if self._is_plain_bpe and self.stages.only_marks_spaces and not self.backend.model.ignore_merges:
            return separators_of(self.vocabulary.spellings)
        return b""

    def load(self) -> Loaded:
        """A new object of the library's, as the document has it, for the caller to change."""
        with library_errors(f"{self.origin} is not a whole tokenizer.json"):
            return load_backend(self.document, exact_scores=self._exact_scores)

    def _backend(self, parse_special: bool) -> Any:
        return self.backend if parse_special else self._literal_backend

    @cached_property
    def _literal_backend(self) -> Any:
        """A second one, since the switch is state that threads could not share."""
        backend = self.load().backend
        _strip_for_inspection(backend)
        backend.encode_special_tokens = True
        return backend

    def _vocabulary(self, own: OwnPieces) -> Vocabulary:
        holes = max(self.added_tokens, default=-1) + 1 - len(own.pieces)
        pieces, spellings = own.pieces + [""] * holes, own.spellings + [b""] * holes
        for token_id, token in self.added_tokens.items():
            if token.special or self.stages.is_byte_level or not pieces[token_id]:
                pieces[token_id], spellings[token_id] = token.content, token.content.encode()
        is_bpe = self.algorithm == "BPE"
        scores = None if own.scores is None else np.array(own.scores + [np.nan] * holes)
        return Vocabulary(
            pieces,
            spellings,
            unknown=[] if own.unknown_id is None or own.has_every_byte else [own.unknown_id],
            special=[token_id for token_id, token in self.added_tokens.items() if token.special],
            added=list(self.added_tokens),
            byte_fallback=own.fallback_ids,
            scores=self._merge_ranks if is_bpe else scores,
            score_name="rank" if is_bpe else "score",
        )

    def _adds_over_pieces(self, own: OwnPieces) -> bool:
        """Whether an added token has the id of a piece that spells something else."""
        taken = (token_id for token_id in self.added_tokens if token_id < len(own.pieces))
        return any(own.spellings[i] not in (b"", self.vocabulary.spellings[i]) for i in taken)

    @cached_property
    def merges(self) -> list[Sequence[str]]:
        """A BPE model's merges, in order of rank."""
        stored = json.loads(self.document)["model"]["merges"]
        return [merge.split(" ") if isinstance(merge, str) else merge for merge in stored]

    def _merge_ranks(self) -> Scores:
        ids, marked = self.vocabulary.ids_by_piece, len(self.word_prefix)
        made = (ids.get(left + right[marked:], -1) for left, right in self.merges)
        return merge_ranks(made, len(self.vocabulary))

    def _normalize(self, text: str) -> str:
        normalizer = self.backend.normalizer
        normalized = text if normalizer is None else normalizer.normalize_str(text)
        return str(normalized.replace(self.stages.space_marker, " "))

    def _unknown_texts(self, encoded: Any, text: str, indices: list[int]) -> list[bytes]:
        if indices and self.algorithm == "Unigram":
            # Unigram reports the normalised text itself as the piece.
            pieces = encoded.tokens
            return self.stages.spellings_of([pieces[index] for index in indices])
        return [text[slice(*encoded.token_to_chars(index))].encode() for index in indices]

    def _from_offsets(self, source: bytes, backend: Any) -> Tokens:
        """The library's own offsets, less their overlaps. They are whole characters, and so coarser."""
        (encoded,) = backend.encode_batch([source.decode()], add_special_tokens=False)
        starts, ends = utf8.byte_offsets(source, np.array(encoded.offsets, np.int64).reshape(-1, 2)).T
        ends = np.maximum.accumulate(ends)
        starts = np.clip(starts, np.append(0, ends[:-1])[: len(ends)], ends).astype(np.int32)
        return Tokens(np.array(encoded.ids, np.int32), starts, ends, np.zeros(len(ends), np.bool_))


def _strip_for_inspection(backend: Any) -> None:
    """Switch off whatever would hide, pad, shuffle or tidy the tokens of the text itself."""
    backend.no_truncation()
    backend.no_padding()
    backend.post_processor = None
    if getattr(backend.model, "dropout", None):
        backend.model.dropout = None
    if getattr(backend.decoder, "cleanup", False):
        backend.decoder.cleanup = False

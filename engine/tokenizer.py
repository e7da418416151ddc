"""A loaded tokenizer with its options."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event

import numpy as np
from numpy.typing import ArrayLike

from engine import jobs, utf8
from engine.alignment import streams
from engine.alignment.blocks import encode_text
from engine.alignment.records import encode_records
from engine.alignment.reuse import is_edit_of
from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Offsets
from engine.encoding import Encoding, Note
from engine.errors import InspectorError, library_errors
from engine.files import Files
from engine.options import Option, Settings, choose_all
from engine.pipeline import Blueprint, NewToken, Pipeline
from engine.review import doubled_ends, unparsed_special
from engine.vocabulary import UnknownId, Vocabulary

MAX_TEXT_BYTES = 1 << 30
"""Spans have 32 bits, and must hold a text after it has grown in a rewrite."""
PREVIEW_BYTES = 16_000
PREVIEWED_FROM_BYTES = 200_000
UNALIGNED = Note("Alignment is unavailable: the ids are right, but their pieces do not match this text.")


@dataclass(frozen=True, eq=False, repr=False)
class Tokenizer:
    """Immutable, so threads share it freely."""

    files: Files
    blueprint: Blueprint
    options: tuple[Option, ...]
    reading: str = ""
    readings: tuple[str, ...] = ()
    """Every way to read the same folder, `reading` among them."""

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name}, read by {self.blueprint.library}>"

    @property
    def name(self) -> str:
        return self.blueprint.name or self.files.name

    @property
    def source(self) -> str:
        """What `load` takes to open this tokenizer again."""
        return self.files.source

    @property
    def settings(self) -> Settings:
        return {option.name: option.value for option in self.options}

    def option(self, name: str) -> Option:
        return {option.name: option for option in self.options}[name]

    @cached_property
    def pipeline(self) -> Pipeline:
        """Built on first use, which keeps `with_options` cheap."""
        return self.blueprint.build(self.settings)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.pipeline.vocabulary

    @property
    def roles(self) -> Mapping[str, int]:
        """Ids by role, after any corrections. `pipeline.roles` has them as declared."""
        return {**self.pipeline.roles, **self.pipeline.corrected_roles}

    def prepared(self) -> "Tokenizer":
        """This tokenizer, once all that it builds on first use is built, so that no later look waits."""
        _ = self.vocabulary.scores
        return self

    def with_options(self, /, **values: object) -> "Tokenizer":
        options = choose_all(self.options, values)
        if self.blueprint.revise:
            options = self.blueprint.revise(options)
        for option in options:
            option.validate()
        return self if options == self.options else replace(self, options=options)

    def with_added_tokens(self, texts: Iterable[str], *, special: bool = False) -> "Tokenizer":
        if not self.blueprint.extend:
            raise InspectorError(f"Tokens cannot be added to a {self.blueprint.family} tokenizer.")
        tokens = [NewToken(text, special) for text in texts]
        if not all(utf8.as_utf8(token.text) for token in tokens):
            raise InspectorError("A token cannot be empty.")
        return replace(self, blueprint=self.blueprint.extend(tokens))

    def encode(
        self,
        text: str | bytes,
        *,
        progress: jobs.Progress | None = None,
        cancel: Event | None = None,
        preview: Callable[[Encoding], object] | None = None,
        previous: Encoding | None = None,
    ) -> Encoding:
        """Tokenize a string, or its UTF-8.

        `preview` gets the beginning of a long text before the rest is done. With `previous`, the
        encoding of the text before an edit, only what the edit touched is encoded again.
        """
        with jobs.job(progress, cancel):
            source = utf8.as_utf8(text) if isinstance(text, str) else text
            if len(source) > MAX_TEXT_BYTES:
                raise InspectorError("The text is over 1 GiB. Split it, or count its tokens as a corpus.")
            if previous and not (previous.made_by is self.pipeline and is_edit_of(previous.source, source)):
                previous = None
            if preview and not previous and len(source) >= PREVIEWED_FROM_BYTES:
                preview(self._beginning_of(source))
            if source is text:
                # Only now, so that the preview does not wait for a pass over the whole.
                utf8.as_utf8(source)
            return self._encoding(source, encode_text(self.pipeline, source, previous))

    def encode_stream(self, chunks: Iterable[bytes]) -> Iterator[Encoding]:
        """Tokenize a text of any length in bounded memory, given its UTF-8 in chunks that may end anywhere.

        The encodings own consecutive stretches of the text, which may part a character, and together equal
        `encode`. One is `provisional` if the tokenizer has no safe cut within `LONGEST_UNCUT_BYTES`.
        """
        for part in streams.encode_stream(self.pipeline, chunks):
            encoding = self._encoding(part.source, part.tokens)
            yield replace(encoding, provisional=not part.exact, made_by=None)

    def encode_ids(self, texts: Sequence[bytes]) -> tuple[Ids, Offsets]:
        """The ids of many UTF-8 texts end to end, and the boundaries between the texts. No spans."""
        with jobs.job(jobs.unreported):
            return encode_records(self.pipeline, texts)

    def decode(self, ids: ArrayLike, *, skip_special: bool = False) -> str:
        with library_errors("Ids must be one flat list of whole numbers"):
            array = np.asarray(ids)
        if array.ndim != 1 or (len(array) and array.dtype.kind not in "iu"):
            raise InspectorError("Ids must be one flat list of whole numbers.")
        if len(strays := array[~self.vocabulary.holds(array)]):
            raise UnknownId(int(strays[0]), len(self.vocabulary))
        checked = array.astype(np.int32, copy=False)
        if skip_special:
            checked = checked[~self.vocabulary.is_special[checked]]
        return self.pipeline.decode(checked)

    def review(self, encoding: Encoding) -> tuple[Note, ...]:
        """What the user should know about this tokenizer on that text."""
        own = self.pipeline.review(encoding) if self.pipeline.review else ()
        doubled = doubled_ends(encoding, self.roles)
        unparsed = unparsed_special(encoding, self.option("parse_special"))
        unaligned = () if encoding.aligned else (UNALIGNED,)
        return (*unaligned, *doubled, *encoding.notes, *own, *unparsed, *self.pipeline.notes)

    def _beginning_of(self, source: bytes) -> Encoding:
        beginning = utf8.as_utf8(source[: utf8.character_start(source, PREVIEW_BYTES)])
        tokens = encode_text(replace(self.pipeline, after=()), beginning)
        return replace(self._encoding(beginning, tokens), provisional=True, made_by=None)

    def _encoding(self, source: bytes, tokens: Tokens) -> Encoding:
        return Encoding(source, *tokens.columns, self.vocabulary, tokens.aligned, made_by=self.pipeline)

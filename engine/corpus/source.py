"""One pass over one file: its bytes, unpacked and as UTF-8, and what was learned on the way."""

import bz2
import codecs
import gzip
import lzma
import re
import stat
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import IO, Any

from engine import jobs, utf8
from engine.corpus.fields import Fields, choose_fields
from engine.corpus.files import CorpusFile
from engine.corpus.problems import Problem, Problems
from engine.errors import InspectorError
from engine.text_files import WIDE_MARKS, decode_text, last_boundary

CHUNK_BYTES = 1 << 19
MAX_RECORD_BYTES = 32_000_000
TOO_LONG = f"The record is over {MAX_RECORD_BYTES // 10**6} MB."
NOT_UTF8 = "The line is not valid UTF-8. If the file has another encoding, name it."
UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class Method:
    """How to read a corpus. What is left empty is worked out for each file."""

    field: str = ""
    """The field or column to count. A dot leads into a nested object."""
    charset: str = ""
    by_line: bool = False
    """Each line of a plain text is a record. Otherwise the whole file is one."""


def check_charset(method: Method) -> str:
    """Its standard name. Raises if there is no such encoding."""
    return decode_text(b"", method.charset).charset


@dataclass(frozen=True)
class Rows:
    """Some consecutive records as their format's parser gives them, each with the line that it begins on."""

    lines: Sequence[int]
    records: Sequence[Any]


@dataclass(eq=False)
class Source:
    file: CorpusFile
    method: Method
    problems: Problems = field(default_factory=Problems)
    notes: list[str] = field(default_factory=list)
    """What was guessed."""
    fields: Fields | None = None
    share_read: float = 0.0

    def complain(self, line: int | None, message: str) -> None:
        self.problems.add(Problem(self.file.name, line, message))

    def choose_fields(self, records: Sequence[Any]) -> Fields:
        """The first records decide for the whole file."""
        if self.fields is None:
            self.fields = choose_fields(records, self.method.field)
            if self.fields.is_guess:
                self.notes.append(
                    f"{self.file.name}: counted the field with the most text, {self.fields.name!r}."
                )
        return self.fields

    @contextmanager
    def opened(self) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
        """The unpacked content, and a function that tells how far into the file itself it has been read."""
        try:
            if not stat.S_ISREG(mode := self.file.path.stat().st_mode) and not stat.S_ISDIR(mode):
                raise InspectorError("It is a pipe or a device. Save its content as a file.")
            with self.file.path.open("rb") as raw:
                head = raw.peek()
                unpack = next((opener for magic, opener in UNPACKERS.items() if re.match(magic, head)), None)
                yield unpack(raw) if unpack else raw, raw.tell
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise InspectorError(f"It cannot be read: {reason}.") from None

    def passages(self, *, guess: bool = True) -> Iterator[bytes]:
        """The text in pieces that end with a line, unless a line is very long.

        A file that begins as UTF-8 is passed on unchecked, so that the caller can place a stray byte.
        Without `guess`, only a byte-order mark or the user can make it anything but UTF-8.
        """
        text = b""
        for chunk in filter(None, self._as_utf8(guess)):
            # A carriage return at the very end may be half of a line end.
            cut = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1 or text.rfind(b" ") + 1
            if text and (cut := cut or utf8.character_start(text, len(text) - 1)):
                yield text[:cut]
            text = text[cut:] + chunk
        if text:
            yield text

    def _as_utf8(self, guess: bool) -> Iterator[bytes]:
        chunks = self._chunks()
        for index, chunk in enumerate(chunks):
            charset = self._charset_of(chunk, guess, is_first=not index)
            if charset == "utf-8" and chunk.isascii():
                # So far it could be in almost any encoding.
                yield chunk
            elif charset == "utf-8":
                yield chunk if index else chunk.removeprefix(codecs.BOM_UTF8)
                yield from chunks
            else:
                yield from self._transcoded(chain([chunk], chunks), charset)

    def _chunks(self) -> Iterator[bytes]:
        with self.opened() as (content, position):
            for chunk in iter(partial(content.read, CHUNK_BYTES), b""):
                jobs.checkpoint()
                self.share_read = min(1.0, position() / max(1, self.file.size))
                yield chunk

    def _charset_of(self, chunk: bytes, guess: bool, *, is_first: bool) -> str:
        head = chunk[: last_boundary(chunk)] if len(chunk) == CHUNK_BYTES else chunk
        if self.method.charset:
            return check_charset(self.method)
        if not guess and not head.startswith(WIDE_MARKS):
            head = head[: utf8.first_invalid_byte(head)]
        if not is_first and utf8.first_invalid_byte(head) is None:
            return "utf-8"
        text = decode_text(head, name="It")
        if text.caveat:
            late = f"It begins as ASCII, but is not valid UTF-8; read as {text.charset}."
            self.notes.append(f"{self.file.name}: {text.caveat if is_first else late}")
        return text.charset

    def _transcoded(self, chunks: Iterator[bytes], charset: str) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(charset)()
        for index, chunk in enumerate(chain(chunks, [b""])):
            state = decoder.getstate()
            try:
                text = decoder.decode(chunk, not chunk)
            except UnicodeError:
                self.notes.append(
                    f"{self.file.name} is not valid {charset}; U+FFFD stands in where it is not."
                )
                decoder = codecs.getincrementaldecoder(charset)("replace")
                decoder.setstate(state)
                text = decoder.decode(chunk, not chunk)
            yield (text if index else text.removeprefix("\ufeff")).encode()

"""A file of chats, of which only as much is read as the record asked for needs."""

import json
import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from engine import jobs
from engine.chat import pictures
from engine.chat.conversation import Conversation
from engine.chat.parsing import MAX_MESSAGES, is_message, is_record, json_errors, parse_json, parse_record
from engine.errors import InspectorError, read_errors
from engine.inputs import Text
from engine.loading import chat_templates
from engine.text_files import MAX_TEXT_FILE_BYTES, decode_text, read_text

MAX_RECORD_BYTES = 64 << 20
BLOCK_BYTES = 1 << 20
SNIFFED_BYTES = 1 << 16
SNIFFED_LINES = 10
LINE_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = (".json", *LINE_SUFFIXES)
BLANK = b" \t\r\n\xef\xbb\xbf"
SEPARATORS = re.compile(r"[\s,\ufeff]*")
LIST_OF_VALUES = re.compile(r"\s*\[")
LIST_OF_RECORDS = re.compile(rb'\[\s*(?:$|\[|\{\s*"(?!role|from|content))')
SPEAKER = re.compile(rb'"(?:role|from)"\s*:\s*"')
CONTENT = re.compile(rb'"(?:content|value)"\s*:')


class Records(ABC):
    """Each method reads only as far as it must, and none reads the same stretch again to find a record."""

    name: str

    def count(self) -> int:
        while self._index_more():
            jobs.checkpoint()
        return self._indexed

    def has(self, index: int) -> bool:
        while self._indexed <= index and self._index_more():
            jobs.checkpoint()
        return 0 <= index < self._indexed

    def read(self, index: int) -> Conversation | None:
        """None past the last record. A broken line raises, and the others can still be read."""
        return self._read(index) if self.has(index) else None

    @property
    @abstractmethod
    def _indexed(self) -> int: ...

    @abstractmethod
    def _index_more(self) -> bool:
        """False once there is nothing left."""

    @abstractmethod
    def _read(self, index: int) -> Conversation: ...


def open_records(path: Path, charset: str | None = None) -> Records:
    if _is_lines(path):
        return _Lines(path, charset)
    text = read_text(path, charset)
    if text.truncated:
        raise InspectorError(
            f"{path.name} is over {MAX_TEXT_FILE_BYTES // 10**6} MB. "
            "Save it as JSON Lines in UTF-8, which can be of any size."
        )
    return records_in(text, path.name)


def records_in(text: Text, name: str) -> Records:
    return _Document(text, name)


def is_for_chat(path: Path) -> bool:
    return path.suffix.lower() in (*chat_templates.SUFFIXES, *pictures.SUFFIXES) or holds_chats(path)


def holds_chats(path: Path) -> bool:
    """A guess from the file's name and beginning, quick enough for a drop."""
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        head = file.read(SNIFFED_BYTES).replace(b"\0", b"")
        return bool(SPEAKER.search(head) and CONTENT.search(head))
    return False


class _Block(NamedTuple):
    first_record: int
    byte_start: int
    first_line: int


class _Lines(Records):
    """JSON Lines. Only the first record of each block is indexed, so memory hardly follows the file."""

    def __init__(self, path: Path, charset: str | None) -> None:
        self.name, self._path, self._charset = path.name, path, charset
        self._blocks = [_Block(0, 0, 1)]
        self._is_indexed = False
        self._lock = Lock()

    @property
    def _indexed(self) -> int:
        return self._blocks[-1].first_record

    def _read(self, index: int) -> Conversation:
        block = bisect_right(self._blocks, index, key=lambda block: block.first_record) - 1
        first, byte_start, line_number = self._blocks[block]
        numbered = enumerate(self._lines_at(byte_start), line_number)
        found = next(islice((pair for pair in numbered if pair[1].strip(BLANK)), index - first, None), None)
        if not found:
            raise InspectorError(f"{self.name} has changed. Open it again.")
        place = f"Line {found[0]:,} of {self.name}"
        text = decode_text(found[1].rstrip(b"\r\n"), self._charset, name=place)
        return _record(parse_json(text.source.decode(), self.name, found[0]), place, self._path, text.caveat)

    def _index_more(self) -> bool:
        with self._lock:
            first, byte_start, line_number = self._blocks[-1]
            if not self._is_indexed and (lines := self._lines_at(byte_start)):
                filled = sum(1 for line in lines if line.strip(BLANK))
                size = sum(map(len, lines))
                self._blocks.append(_Block(first + filled, byte_start + size, line_number + len(lines)))
            else:
                self._is_indexed = True
            return not self._is_indexed

    def _lines_at(self, byte_start: int) -> list[bytes]:
        with read_errors(self._path), self._path.open("rb") as file:
            file.seek(byte_start)
            block, rest = file.read(BLOCK_BYTES), file.readline(MAX_RECORD_BYTES)
        if len(rest) == MAX_RECORD_BYTES:
            raise InspectorError(f"A line of {self.name} is over {MAX_RECORD_BYTES >> 20} MiB long.")
        return (block + rest).splitlines(keepends=True)


class _Document(Records):
    """One record, a JSON list of records, or records one after another. Each is decoded when reached."""

    def __init__(self, text: Text, name: str) -> None:
        self.name, self._path, self._caveat = name, text.path, text.caveat
        self._text = text.source.decode()
        self._starts: list[int] = []
        self._lock = Lock()
        self._messages: list[Any] | None = None
        self._next = self._skip(0)
        if self._next == len(self._text):
            raise InspectorError(f"{name} is empty. It should hold a chat in JSON.")
        self._in_list = False
        if opening := LIST_OF_VALUES.match(self._text):
            inner = self._skip(opening.end())
            if not self._text.startswith("]", inner) and is_record(self._decode(inner)[0]):
                self._next, self._in_list = inner, True
        elif is_message(self._decode(self._next)[0]):
            # Some logs have one message on each line.
            while len(self._starts) <= MAX_MESSAGES and self._index_more():
                pass
            self._messages = [self._decode(start)[0] for start in self._starts]
            self._starts, self._next = [0], len(self._text)

    @property
    def _indexed(self) -> int:
        return len(self._starts)

    def _read(self, index: int) -> Conversation:
        value = self._messages or self._decode(self._starts[index])[0]
        place = f"Record {index + 1:,} of {self.name}" if index or self._in_list else self.name
        return _record(value, place, self._path, self._caveat)

    def _index_more(self) -> bool:
        with self._lock:
            if self._in_list and self._next == len(self._text):
                raise InspectorError(f"{self.name} is cut short: its list has no end.")
            if self._next == len(self._text) or (self._in_list and self._text[self._next] == "]"):
                return False
            _, end = self._decode(self._next)
            self._starts.append(self._next)
            self._next = self._skip(end)
            return True

    def _decode(self, char_start: int) -> tuple[Any, int]:
        with json_errors(self.name):
            return json.JSONDecoder().raw_decode(self._text, char_start)

    def _skip(self, char_start: int) -> int:
        separators = SEPARATORS.match(self._text, char_start)
        assert separators
        return separators.end()


def _record(value: object, place: str, path: Path | None, caveat: str) -> Conversation:
    try:
        return replace(parse_record(value, path.parent if path else None), caveat=caveat)
    except InspectorError as error:
        raise InspectorError(f"{place}: {error}") from None


def _is_lines(path: Path) -> bool:
    """A file that is named as JSON Lines may begin with a few broken lines."""
    with read_errors(path), path.open("rb") as file:
        read = iter(lambda: file.readline(MAX_RECORD_BYTES), b"")
        lines = (line.strip(BLANK) for some in read for line in some.splitlines())
        for line in islice(filter(None, lines), SNIFFED_LINES if path.suffix.lower() in LINE_SUFFIXES else 1):
            if LIST_OF_RECORDS.match(line) or b"\0" in line:
                return False
            with suppress(ValueError, RecursionError):
                if is_record(json.loads(line.decode(errors="replace"))):
                    return True
    return False

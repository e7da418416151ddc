"""What a tokenizer can be given: a text, a chat, pasted ids or a batch. Each becomes an `Encoding`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from engine.encoding import Encoding
from engine.tokenizer import Tokenizer

Preview = Callable[[Encoding], object]


class Input(Protocol):
    def encode(
        self, tokenizer: Tokenizer, previous: Encoding | None = None, preview: Preview | None = None
    ) -> Encoding:
        """`previous` and `preview` are as in `Tokenizer.encode`, and may be ignored."""


@dataclass(frozen=True)
class Text:
    source: bytes
    """UTF-8, whatever the file's own encoding."""
    path: Path | None = None
    charset: str = "utf-8"
    """The encoding that the file was read in."""
    caveat: str = ""
    """What the user must be told about how the file was read."""
    truncated: bool = False
    """`source` is only the beginning of the file."""

    def encode(
        self, tokenizer: Tokenizer, previous: Encoding | None = None, preview: Preview | None = None
    ) -> Encoding:
        return tokenizer.encode(self.source, previous=previous, preview=preview)

"""Text to measure on, of any size, that is not one passage repeated."""

import random
from collections.abc import Iterator
from functools import cache
from itertools import count

from benchmarks.material import SHARED


@cache
def _lines() -> list[bytes]:
    paths = sorted((SHARED / "texts").rglob("*.txt"))
    return b"".join(path.read_bytes().removeprefix(b"\xef\xbb\xbf") for path in paths).splitlines(
        keepends=True
    )


def _passes() -> Iterator[bytes]:
    """The novels and the 30 languages as they are, and then with the words of each line shuffled."""
    yield b"".join(_lines())
    for seed in count():
        shuffle = random.Random(seed).sample
        words = (line.rstrip(b"\r\n").split(b" ") for line in shuffle(_lines(), len(_lines())))
        yield b"".join(b" ".join(shuffle(line, len(line))) + b"\n" for line in words)


@cache
def text(size_bytes: int) -> bytes:
    parts, total = [], 0
    for part in _passes():
        parts.append(part[: size_bytes - total].decode(errors="ignore").encode())
        if (total := total + len(part)) >= size_bytes:
            break
    return b"".join(parts)

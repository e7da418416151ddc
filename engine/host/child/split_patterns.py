"""tiktoken with a split pattern that nobody has vetted. Here it can be stopped, however slow it is."""

from __future__ import annotations

from base64 import b64decode
from functools import lru_cache
from pathlib import Path
from typing import Any


def encode(
    path: str, pattern: str, specials: dict[str, int], texts: list[str], parse_special: bool
) -> list[list[int]]:
    encoding, allowed = _encoding(path, pattern, tuple(specials.items())), "all" if parse_special else set()
    return [encoding.encode(text, allowed_special=allowed, disallowed_special=()) for text in texts]


@lru_cache(maxsize=1)
def _encoding(path: str, pattern: str, specials: tuple[tuple[str, int], ...]) -> Any:
    import tiktoken

    lines = map(bytes.split, Path(path).read_bytes().splitlines())
    ranks = {b64decode(token): int(rank) for token, rank in lines}
    return tiktoken.Encoding("hosted", pat_str=pattern, mergeable_ranks=ranks, special_tokens=dict(specials))

"""Recovering a rewrite that a library made out of sight, from the text before and after it.

Tokens spell the normalised text, so their spans in it are a running sum. What is left is to find how
the normalised text came from the source. Whitespace changes everywhere, and is matched in NumPy.
Everything else changes rarely, and is matched one difference at a time by asking the normaliser.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine import utf8
from engine.alignment.rewrite import Edits, Replacement, Rewrite
from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Integers
from engine.jobs import checkpoint

LONGEST_RULE_BYTES = 96
"""The longest stretch that a normaliser is taken to change as one, such as a letter with its marks."""
GUARD = "0"
"""Goes on both sides of a stretch, against dummy prefixes and stripping. No mark composes with it."""


class Matcher:
    """Aligns what one normaliser made with what it was given."""

    def __init__(self, normalize: Callable[[str], str] = str, *, drops_bytes: bool = False) -> None:
        """`drops_bytes` says that a byte may go missing by itself, and not only a whole character."""
        self._normalize = normalize
        self._drops_bytes = drops_bytes
        self._image = lru_cache(maxsize=1 << 16)(self._normalized)

    def align(self, source: bytes, ids: Ids, lengths: Integers, spelled: bytes) -> Tokens | None:
        """Spans in `source` for tokens of these `lengths`, which together spell `spelled`."""
        rewrite = self.trace(Rewrite(source), spelled)
        return rewrite.carry_back(Tokens.end_to_end(ids, lengths)) if rewrite else None

    def trace(self, rewrite: Rewrite, target: bytes) -> Rewrite | None:
        """Extend `rewrite` so that it ends in `target`. None if the normaliser does not lead there."""
        source = rewrite.text
        if source == target:
            return rewrite
        if len(target) == len(source) + 1 and target.startswith(b" ") and target.endswith(source):
            return rewrite.then(target, Edits(np.array([0]), np.array([0]), np.array([1]), len(source)))

        # Whitespace that survives as itself is as good a landmark as any letter.
        blanks = b" " + bytes(blank for blank in b"\t\n\v\f\r" if blank not in target)
        solids = _Solids(source.translate(None, blanks), target.translate(None, blanks), blanks)
        changes = self._changes(solids)
        if changes is None:
            return None
        if changes:
            gaps = _gaps(source, blanks)
            starts, ends, images = zip(*changes, strict=True)
            byte_starts = (starts + np.searchsorted(gaps, starts, "right")).tolist()
            byte_ends = (ends + np.searchsorted(gaps, ends)).tolist()
            rewrite = rewrite.replace(zip(byte_starts, byte_ends, images, strict=True))
        return rewrite.then(target, _respacing(rewrite.text, target, blanks))

    def _changes(self, solids: "_Solids") -> list[Replacement] | None:
        # A change of ASCII case moves nothing, so it needs no record.
        source, target = solids.source.lower(), solids.target.lower()
        changes: list[Replacement] = []
        source_offset = target_offset = 0
        while True:
            same = utf8.shared_length(source, target, source_offset, target_offset)
            differs_at = source_offset + same
            if differs_at == len(source):
                return changes if target_offset + same == len(target) else None
            start = max(source_offset, utf8.character_start(source, differs_at))
            target_offset += start - source_offset
            for end in _character_ends(source, start):
                stretch = solids.source[start:end]
                image = self._image(stretch)
                solid_image = image.translate(None, solids.blanks).lower()
                if solid_image != stretch.lower() and target.startswith(solid_image, target_offset):
                    target_offset += len(solid_image)
                    break
            else:
                # No rule explains the difference, so the model had no token for this and dropped it.
                if self._drops_bytes:
                    target_offset += differs_at - start
                    start, end, image = differs_at, differs_at + 1, b""
                else:
                    end, image = next(_character_ends(source, start)), b""
            changes.append((start, end, image))
            source_offset = end
            if not len(changes) % 4096:
                checkpoint()

    def _normalized(self, stretch: bytes) -> bytes:
        guarded = self._normalize(GUARD + stretch.decode(errors="replace") + GUARD)
        return guarded[guarded.find(GUARD) + 1 : guarded.rfind(GUARD)].encode()


@dataclass(frozen=True)
class _Solids:
    """Two texts without their `blanks`."""

    source: bytes
    target: bytes
    blanks: bytes


def _character_ends(text: bytes, byte_start: int) -> Iterator[int]:
    for end in range(byte_start + 1, min(byte_start + LONGEST_RULE_BYTES, len(text)) + 1):
        if end == len(text) or not utf8.is_continuation(text[end]):
            yield end


def _gaps(text: bytes, blanks: bytes) -> Integers:
    """For each blank in `text`, how many other bytes come before it."""
    is_blank = text.translate(bytes(byte in blanks for byte in range(256)))
    offsets = np.flatnonzero(np.frombuffer(is_blank, np.bool_))
    offsets -= np.arange(len(offsets))
    return offsets


def _respacing(source: bytes, target: bytes, blanks: bytes) -> Edits:
    """The edits between texts that differ in blanks alone. A run grows or shrinks at its beginning."""
    source_gaps, target_gaps = _gaps(source, blanks), _gaps(target, blanks)
    surplus = np.zeros(len(source) - len(source_gaps) + 1, np.int32)
    np.add.at(surplus, source_gaps, np.int32(1))
    np.subtract.at(surplus, target_gaps, np.int32(1))
    changed = np.flatnonzero(surplus != 0)
    starts = changed + np.searchsorted(source_gaps, changed)
    return Edits(
        starts, starts + np.maximum(surplus[changed], 0), np.maximum(-surplus[changed], 0), len(source)
    )

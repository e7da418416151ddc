"""A text with its undo and redo."""

from dataclasses import dataclass, replace

from engine.inputs import Text

MAX_EDITED_FILE_BYTES = 1 << 20


@dataclass(frozen=True)
class Splice:
    """Puts `text.source` in place of a stretch. The result takes its path and encoding from `text` too."""

    replaced: range
    text: Text

    @property
    def result(self) -> range:
        return range(self.replaced.start, self.replaced.start + len(self.text.source))


class History:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.read_only = False
        self._undo: list[tuple[Splice, bool]] = []
        self._redo: list[tuple[Splice, bool]] = []
        """Each step, and whether the text that it leads to is read-only."""
        self._typing = False

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    @property
    def is_untouched(self) -> bool:
        return not (self.text.source or self._undo or self._redo)

    def edit(self, replaced: range, data: bytes, *, typed: bool = False) -> None:
        """What is typed in one go is undone in one go, a line at a time."""
        inverse = self._apply(Splice(replaced, replace(self.text, source=data)))
        if typed and self._typing and (earlier := self._undo[-1][0]).replaced.stop == replaced.stop:
            start = min(earlier.replaced.start, replaced.start)
            lost = inverse.text.source[: earlier.replaced.start - start] + earlier.text.source
            inverse = Splice(range(start, inverse.replaced.stop), replace(earlier.text, source=lost))
            self._undo.pop()
        self._record(inverse, typing=typed and b"\n" not in data)

    def open(self, text: Text) -> None:
        inverse = Splice(range(len(text.source)), self.text)
        if self.read_only:
            # That text is on disk, and too large to keep for an undo.
            inverse = replace(self._undo.pop()[0], replaced=inverse.replaced)
        self.text, self.read_only = text, bool(text.path) and len(text.source) > MAX_EDITED_FILE_BYTES
        self._record(inverse, typing=False)

    def undo(self) -> range:
        """Returns the stretch that came back."""
        return self._step(self._undo, self._redo)

    def redo(self) -> range:
        return self._step(self._redo, self._undo)

    def _step(self, steps: list[tuple[Splice, bool]], inverses: list[tuple[Splice, bool]]) -> range:
        splice, read_only = steps.pop()
        inverses.append((self._apply(splice), self.read_only))
        self.read_only, self._typing = read_only, False
        return splice.result

    def _record(self, inverse: Splice, *, typing: bool) -> None:
        self._undo.append((inverse, False))
        self._redo.clear()
        self._typing = typing

    def _apply(self, splice: Splice) -> Splice:
        """Returns the splice that reverses this one."""
        old, start, stop = self.text, splice.replaced.start, splice.replaced.stop
        self.text = replace(splice.text, source=old.source[:start] + splice.text.source + old.source[stop:])
        return Splice(splice.result, replace(old, source=old.source[start:stop]))

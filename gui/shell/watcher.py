"""Notices when the open tokenizer's files change on disk."""

from functools import partial

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from engine.files import Files
from engine.loading.builtins import BUILT_INS
from engine.loading.stamps import Stamps, changed_names, stamps_of
from gui.state import State

QUIET_MS = 300
"""A program that saves a tokenizer writes several files, each in several steps."""


class FileWatcher(QObject):
    changed = Signal(object)
    """The names of the files that differ from what was loaded, whenever that list changes."""

    def __init__(self, parent: QObject, state: State) -> None:
        super().__init__(parent)
        self._state = state
        self._files: Files | None = None
        self._as_loaded: Stamps | None = None
        self._names: list[str] = []
        self._watcher = QFileSystemWatcher(self)
        self._timer = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._timer.timeout.connect(self._look)
        self._watcher.fileChanged.connect(lambda: self._timer.start())
        self._watcher.directoryChanged.connect(lambda: self._timer.start())
        state.tokenizer_changed.connect(self._follow)

    def _follow(self) -> None:
        if self._state.tokenizer and self._state.tokenizer.files is not self._files:
            self._files, self._as_loaded = self._state.tokenizer.files, None
            self._state.workers.cancel("watch")
            self._watch([])
            self._report([])
            self._look()

    def _look(self) -> None:
        if self._files and self._files.source not in BUILT_INS:
            self._state.workers.run("watch", partial(stamps_of, self._files), self._compare)

    def _compare(self, stamps: Stamps) -> None:
        if self._as_loaded is None:
            self._as_loaded = stamps
        # A file that is replaced, as editors do, leaves the watch. Its folder tells of the new one.
        self._watch([str(path) for path in {*stamps, *(path.parent for path in self._as_loaded)}])
        self._report(changed_names(self._as_loaded, stamps))

    def _watch(self, paths: list[str]) -> None:
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        if paths:
            self._watcher.addPaths(paths)

    def _report(self, names: list[str]) -> None:
        if names != self._names:
            self._names = names
            self.changed.emit(names)

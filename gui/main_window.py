"""The window: it puts the parts of `gui.shell` around the tabs of `gui.registry`."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

import engine
from engine.text_files import read_text
from gui import registry
from gui.shell.drops import FileDrops
from gui.shell.menus import Menus
from gui.shell.tabs import Tabs
from gui.state import State


def _exists(name: str) -> bool:
    try:
        return bool(find_spec(name.split(":")[0]))
    except ModuleNotFoundError:
        return False


class MainWindow(QMainWindow):
    def __init__(self, state: State, settings: QSettings) -> None:
        super().__init__()
        self.state = state
        classes = {title: name if _exists(name) else "gui.tab:Tab" for title, name in registry.TABS.items()}
        self.tabs = Tabs(state, settings, classes)
        self.setCentralWidget(self.tabs)
        self._menus = Menus(self.menuBar())
        self._actions = [
            action for name in registry.ACTION_PROVIDERS for action in resolve_name(name)(state, self)
        ]
        self.tabs.front_changed.connect(self._show_actions)
        self._show_actions()
        self.resize(1400, 860)
        FileDrops(self).dropped.connect(self.open_paths)

    def open_paths(self, paths: Sequence[Path]) -> None:
        if self.tabs.front.take_drop(paths):
            return
        if paths[0].suffix == ".txt":
            self.state.workers.run("read", lambda: read_text(paths[0]), self.state.set_text)
        else:
            self.state.open_tokenizer(lambda: engine.load(paths[0]), "Loading")

    def closeEvent(self, event: QCloseEvent) -> None:
        self.tabs.save_layouts()
        self.state.workers.shut_down()

    def _show_actions(self) -> None:
        self._menus.show([*self._actions, *self.tabs.front.declared_actions()])

"""The window: it puts the parts of `gui.shell` around the tabs of `gui.registry`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QSettings, QSize
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QWidget

import resources
from engine.inputs import Text
from engine.loading.builtins import DEFAULT
from gui import registry
from gui.actions import Action, Menu
from gui.settings import Recipe, recent_recipes, remember, stored_bytes
from gui.shell import diagnostics
from gui.shell.appearance import appearance_actions
from gui.shell.drops import FileDrops
from gui.shell.menus import Menus
from gui.shell.notices import Alerts, Notes
from gui.shell.opener import Opener
from gui.shell.status_bar import StatusBar
from gui.shell.toolbar import Toolbar
from gui.shell.watcher import FileWatcher
from gui.state import State
from gui.widgets import layouts
from gui.widgets.file_dialogs import ask_for_files, ask_for_folder
from gui.widgets.tabs import Tabs

TITLE = "Tokenizer Inspector"
FIRST_SIZE = QSize(1400, 860)


class MainWindow(QMainWindow):
    def __init__(self, state: State, settings: QSettings) -> None:
        super().__init__()
        self.setWindowTitle(TITLE)
        self.state, self.settings = state, settings
        self.opener = Opener(self, state)
        self.toolbar = Toolbar(state)
        self.alerts = Alerts(state, self.opener)
        self.tabs = Tabs(state, registry.TABS)
        self.tabs.restore_layouts(settings)
        self.notes = Notes(self, state)
        self.status_bar = StatusBar(state)
        self._menus = Menus(self.menuBar())
        provided = [
            action for name in registry.ACTION_PROVIDERS for action in resolve_name(name)(state, self)
        ]
        self._actions = [*self._own_actions(), *appearance_actions(settings), *provided]
        self._lay_out()
        self._connect()
        self._follow_front_tab()

    def start(self, paths: Sequence[Path] = (), source: str = "") -> None:
        """Show the sample in `source`, or else in the last tokenizer, until `paths` replace either."""
        recipes = [Recipe(source)] if source else recent_recipes(self.settings)
        self.opener.open_tokenizer(recipes[0] if recipes else Recipe(DEFAULT))
        self.state.set_text(Text((resources.FOLDER / "sample.txt").read_bytes()))
        if paths:
            self.open_paths(paths)

    def open_paths(self, paths: Sequence[Path]) -> None:
        if not self.tabs.front.take_drop(paths):
            self.opener.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.settings.setValue("geometry", self.saveGeometry())
        self.tabs.save_layouts(self.settings)
        self.settings.sync()
        self.state.workers.close()

    def _lay_out(self) -> None:
        self.setCentralWidget(centre := QWidget())
        # Notes come and go with typing. At the bottom they do not move the editor.
        parts = self.toolbar, self.alerts.banner, self.tabs, self.notes.banner
        layouts.column(*parts, on=centre, stretched=[self.tabs], spacing=0)
        self.setStatusBar(self.status_bar)
        if not self.restoreGeometry(stored_bytes(self.settings, "geometry")):
            self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self.tabs.front.setFocus()

    def _connect(self) -> None:
        FileDrops(self).dropped.connect(self.open_paths)
        FileWatcher(self, self.state).changed.connect(self.alerts.show_changed_files)
        self.toolbar.picker.pressed.connect(self._pick_tokenizer)
        self.toolbar.reading_chosen.connect(self.opener.change_reading)
        self.status_bar.charset.clicked.connect(lambda: self.opener.change_charset())
        self.tabs.front_changed.connect(self._follow_front_tab)
        self.tabs.actions_changed.connect(self._follow_front_tab)
        self.state.tokenizer_changed.connect(self._remember_tokenizer)
        self.state.text_changed.connect(self._show_title)
        self.state.failed.connect(diagnostics.log_error)

    def _own_actions(self) -> list[Action]:
        state, opener, keys = self.state, self.opener, QKeySequence.StandardKey
        options, progress = self.toolbar.options, self.status_bar.progress
        open_files = partial(ask_for_files, self, "Open a Text or a Tokenizer", self.open_paths)
        open_folder = partial(ask_for_folder, self, self.open_paths)
        return [
            Action(Menu.FILE, 0, "&Open…", open_files, keys.Open, toolbar_text="Open…"),
            Action(Menu.FILE, 0, "Open &Folder…", open_folder, "Ctrl+Shift+O"),
            Action(Menu.FILE, 0, "Open as &Text…", self._open_as_text),
            Action(
                Menu.FILE,
                0,
                "&Reopen with Encoding…",
                opener.change_charset,
                enabled=lambda: bool(state.text.path),
            ),
            Action(Menu.FILE, 99, "&Quit", self.close, "Ctrl+Q"),
            *(
                Action(Menu.VIEW, 0, title, partial(self.tabs.bring_forward, title), f"Ctrl+{number}")
                for number, title in enumerate(self.tabs.titles, 1)
            ),
            Action(Menu.TOKENIZER, 0, "&Choose…", self._pick_tokenizer, "Ctrl+K"),
            Action(Menu.TOKENIZER, 0, "&Reload", opener.reload_tokenizer, "Ctrl+R; F5"),
            Action(
                Menu.TOKENIZER,
                0,
                "Switch &Mode",
                options.switch_mode,
                "Ctrl+Shift+M",
                enabled=lambda: bool(options.mode),
            ),
            Action(Menu.TOKENIZER, 90, "&Log In to Hugging Face…", self._log_in),
            Action(
                Menu.TOKENIZER,
                95,
                "Ca&ncel Work",
                progress.cancel,
                "Ctrl+.",
                enabled=lambda: bool(progress.request),
            ),
            Action(Menu.HELP, 90, "Copy &Diagnostics", partial(diagnostics.copy_report, state)),
            Action(Menu.HELP, 99, f"&About {TITLE}", self._show_about),
        ]

    def _follow_front_tab(self) -> None:
        actions = [*self._actions, *self.tabs.front.declared_actions()]
        self._menus.show(actions)
        self.toolbar.show_actions(actions)
        self.status_bar.show_tab_status(self.tabs.front.status)
        self.notes.set_wanted(self.tabs.currentIndex() == 0)

    def _remember_tokenizer(self) -> None:
        if self.state.tokenizer:
            remember(self.settings, Recipe.of(self.state.tokenizer))

    def _show_title(self) -> None:
        path = self.state.text.path
        self.setWindowTitle(f"{path.name} – {TITLE}" if path else TITLE)

    def _open_as_text(self) -> None:
        ask_for_files(self, "Open as Text", lambda paths: self.opener.open_text(paths[0]), several=False)

    def _pick_tokenizer(self) -> None:
        from gui.widgets.picker import Picker

        picker = Picker(self, self.state.workers, recent_recipes(self.settings))
        picker.picked.connect(self.opener.open_tokenizer)
        picker.open()

    def _log_in(self) -> None:
        from gui.widgets.permissions import LoginDialog

        LoginDialog(self, self.state.workers).open()

    def _show_about(self) -> None:
        from gui.shell.about import AboutDialog

        AboutDialog(self, self.state.workers).open()

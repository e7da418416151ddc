"""Fixtures that drive the real window. Every test here fails if it leaks a thread or a widget."""

import gc
import warnings

import pytest
from PySide6.QtCore import QEvent, QMimeData, Qt, QThread, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu
from shiboken6 import isValid

import resources
from engine.inputs import Text
from gui.main_window import MainWindow
from gui.settings import open_settings
from gui.state import State
from tests.gui.driving import CONTROL, Key, showing

PATIENCE_MS = 30_000


def leftovers():
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    windows = (widget for widget in QApplication.topLevelWidgets() if widget.parent() is None)
    return {id(window) for window in windows if window.windowType() != Qt.WindowType.ToolTip}


@pytest.fixture(autouse=True)
def no_leaks(qapp, monkeypatch):
    threads, start = [], QThread.start
    monkeypatch.setattr(QThread, "start", lambda thread: (threads.append(thread), start(thread)))
    before = leftovers()
    yield
    assert not [thread for thread in threads if isValid(thread) and thread.isRunning()], "threads leaked"
    if leftovers() - before:
        gc.collect()
    assert not leftovers() - before, "widgets leaked"


@pytest.fixture
def settle(qtbot):
    """`settle(state)` waits until its workers have nothing left to do."""
    return lambda state: qtbot.waitUntil(lambda: not state.workers.running, timeout=PATIENCE_MS)


@pytest.fixture
def make_window(qtbot, tmp_path):
    """Makes windows with no tokenizer and no text. They share their settings, as launches do."""
    windows = []

    def make():
        windows.append(window := MainWindow(State(), open_settings(tmp_path / "settings")))
        window.resize(1024, 700)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield make
    for window in windows:
        window.close()
        window.state.workers.shut_down()
        window.deleteLater()


@pytest.fixture
def window(make_window, mistral, settle):
    """The window, showing the sample text in the built-in tokenizer. See `window.state` and `window.tabs`."""
    window = make_window()
    window.state.set_text(Text((resources.FOLDER / "sample.txt").read_bytes()))
    window.state.open_tokenizer(lambda: mistral, "Loading")
    settle(window.state)
    return window


@pytest.fixture
def load(window, settle):
    """`load(tokenizer)` makes it the window's."""

    def load(tokenizer):
        window.state.open_tokenizer(lambda: tokenizer, "Loading")
        settle(window.state)

    return load


@pytest.fixture
def paste(qtbot, window, settle):
    """`paste(editor, text)` replaces all that it holds."""

    def paste(editor, text):
        QApplication.clipboard().setText(text)
        editor.setFocus()
        for key in Key.Key_A, Key.Key_V:
            qtbot.keyClick(editor, key, CONTROL)
        QApplication.clipboard().clear()
        settle(window.state)

    return paste


@pytest.fixture
def drop(window, settle):
    """`drop(*paths, on=widget)` drags files onto the window, and waits for what that starts."""

    def drop(*paths, on=window):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        point = on.mapTo(window, on.rect().center())
        details = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        for kind in QDragEnterEvent, QDragMoveEvent, QDropEvent:
            # Qt 6.12 deprecates whole coordinates here, and older versions take nothing else.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                QApplication.sendEvent(window.windowHandle(), kind(point, *details))
        settle(window.state)

    return drop


@pytest.fixture
def choose(window):
    """`choose("Open…")` picks the menu item with that text, less its "&"."""

    def choose(text):
        for menu in window.menuBar().findChildren(QMenu):
            for item in menu.actions():
                if item.text().replace("&", "") == text:
                    return item.trigger()
        pytest.fail(f"No menu has {text!r}.")

    return choose


@pytest.fixture
def export(qtbot, window, choose, settle):
    """`export(path)` types that into the export dialog, and returns it. `listed` picks from the formats."""

    def export(path, listed="", wait=True):
        choose("Export…")
        dialog = showing(window, QFileDialog)
        dialog.selectNameFilter(next(choice for choice in dialog.nameFilters() if listed in choice))
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        qtbot.keyClick(field, Key.Key_Return)
        if wait:
            settle(window.state)
        return path

    return export

"""Walks every screen of the window, as someone would who has no mouse or does not see it."""

from collections import Counter

import pytest
from PIL import Image
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAccessible, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QTabWidget,
    QWidget,
)

from gui.actions import Menu
from gui.chat.panel import TITLES as CHAT_PAGES
from tests.chats import small_model

DIALOGS = (
    "Choose…",
    "Save Tokenizer…",
    "What If I Add Tokens?",
    "Compare with Ids…",
    "Does My Environment Agree?",
    "Log In to Hugging Face…",
    "About Tokenizer Inspector",
)


@pytest.fixture
def screens(window, drop, choose, settle, tmp_path):
    """Shows each in turn, and yields its name and its top-level widget."""
    state, inspect = window.state, window.tabs.front
    Image.new("RGB", (64, 64)).save(picture := tmp_path / "a.png")
    (corpus := tmp_path / "a.txt").write_text("one </s> two ☃\n")

    def pages(tab):
        widget = tab.findChild(QTabWidget)
        for index in range(widget.count()):
            widget.setCurrentIndex(index)
            yield widget.tabText(index)

    def visit():
        yield from pages(inspect)
        inspect.panels.bring_forward("Text")
        settle(state)
        inspect.pane.find_bar.open()
        inspect.details.unfold("Why this split?")
        state.select(range(5, 6))
        yield "a selected token"
        for title in window.tabs.titles[1:]:
            window.tabs.bring_forward(title)
            yield title
        state.asked.emit("Compare", (small_model(),))
        yield from pages(window.tabs.front)
        tab = window.tabs.bring_forward("Corpus")
        drop(corpus)
        yield from pages(tab)
        state.open_tokenizer(small_model, "Loading")
        state.asked.emit("Chat", None)
        inspect.panels.front.messages.picture.positions.setChecked(False)
        drop(picture)
        for title in CHAT_PAGES:
            inspect.panels.front.show_page(title)
            yield f"the chat's {title}"

    def walk():
        for name in visit():
            settle(state)
            yield name, window
        for name in DIALOGS:
            choose(name)
            settle(state)
            dialog = next(each for each in window.findChildren(QDialog) if each.isVisible())
            yield name, dialog
            dialog.reject()

    return walk()


def shown(top, kind):
    return [each for each in top.findChildren(kind) if each.isVisible() and each.window() is top]


def controls(top):
    return [
        each
        for each in shown(top, QWidget)
        if each.isEnabled() and not each.focusProxy() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]


def menus_of(top):
    return [] if isinstance(top, QDialog) else top.menuBar().findChildren(QMenu)


def name_of(widget):
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def unnamed(top):
    """A sign such as ✕ is no name, and a box would otherwise go by its value."""
    for widget in controls(top):
        caption = widget.text() if isinstance(widget, QAbstractButton) else ""
        if not any(map(str.isalpha, widget.accessibleName() or caption)):
            yield f"{type(widget).__name__} in {type(widget.parent()).__name__} has no name"


def clashes(top):
    menus = menus_of(top)
    buddies = [label for label in shown(top, QLabel) if label.buddy()]
    captions = [each.text() for each in (*shown(top, QAbstractButton), *buddies)] + [m.title() for m in menus]
    shortcuts = [key for menu in menus for item in menu.actions() for key in item.shortcuts()]
    scopes = {"the window": [*map(QKeySequence.mnemonic, captions), *shortcuts]}
    scopes |= {
        menu.title(): [QKeySequence.mnemonic(item.text()) for item in menu.actions()] for menu in menus
    }
    for scope, keys in scopes.items():
        counts = Counter(key.toString() for key in keys)
        yield from (f"{key} is twice in {scope}" for key, count in counts.items() if key and count > 1)


def swallowed(top):
    """A field keeps some keys for itself, such as Ctrl+E on X11. Only the Edit menu may yield to it."""
    field = next(iter(shown(top, QLineEdit)), None)
    for menu in menus_of(top) if field else ():
        for key in (key for item in menu.actions() for key in item.shortcuts()):
            event = QKeyEvent(QEvent.Type.ShortcutOverride, key[0].key(), key[0].keyboardModifiers())
            event.ignore()
            QApplication.sendEvent(field, event)
            if event.isAccepted() and menu.title() != Menu.EDIT.value:
                yield f"{key.toString()} does nothing in a field"


def unreached(top, qtbot):
    """An editor takes Tab as a character, and lets the focus go with Shift+Tab."""
    left = set(everything := controls(top))
    everything[0].setFocus()
    for _ in range(2 * len(everything)):
        left.discard(focus := top.focusWidget())
        qtbot.keyClick(focus, Qt.Key.Key_Backtab, Qt.KeyboardModifier.ShiftModifier)
    for widget in left:
        # The arrow keys move within a group of buttons.
        if not (isinstance(widget, QAbstractButton) and widget.group()):
            yield f"the focus never reaches {name_of(widget)}, and ends in {name_of(focus)}"


def test_every_control_has_a_name_is_reached_by_keyboard_and_shares_no_key(screens, qtbot):
    faults = {}
    for name, top in screens:
        for fault in (*unnamed(top), *clashes(top), *swallowed(top), *unreached(top, qtbot)):
            faults.setdefault(fault, name)
    assert not faults, "\n".join(f"{place}: {fault}" for fault, place in faults.items())

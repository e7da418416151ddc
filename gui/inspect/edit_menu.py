"""The Edit menu. The usual commands go to the field that has the focus, or else to the tokens."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from engine import InspectorError
from engine.inputs import Text
from gui.actions import Action, Menu
from gui.state import State
from gui.widgets.clipboard import packed, text_data
from gui.widgets.editor import TrueTextEdit

Keys = QKeySequence.StandardKey
Field = QLineEdit | QPlainTextEdit


def edit_actions(state: State, editor: TrueTextEdit) -> list[Action]:
    def to_field(command: Callable[[Field], object], otherwise: Callable[[], object] | None = None) -> None:
        if isinstance(focus := QApplication.focusWidget(), Field):
            command(focus)
        elif otherwise:
            otherwise()
        elif editor.isVisible():
            command(editor)

    def select_all() -> None:
        if (encoding := state.encoding) is not None:
            state.select(range(len(encoding)), source_bytes=range(len(encoding.source)))

    def paste_escaped() -> None:
        from engine.display.string_literals import unescape

        printed = QApplication.clipboard().text()
        state.workers.run("paste", partial(unescape, printed), insert, label="Reading the clipboard")

    def insert(data: bytes) -> None:
        if editor.isVisible() and not editor.isReadOnly():
            editor.insert_source(data)
        else:
            state.set_text(Text(data))

    return [
        Action(Menu.EDIT, 0, "&Undo", partial(to_field, lambda field: field.undo()), Keys.Undo),
        Action(Menu.EDIT, 0, "&Redo", partial(to_field, lambda field: field.redo()), Keys.Redo),
        Action(Menu.EDIT, 10, "Cu&t", partial(to_field, lambda field: field.cut()), Keys.Cut),
        Action(
            Menu.EDIT,
            10,
            "&Copy",
            partial(to_field, lambda field: field.copy(), partial(_copy, state, "TEXT")),
            Keys.Copy,
        ),
        Action(Menu.EDIT, 10, "&Paste", partial(to_field, lambda field: field.paste()), Keys.Paste),
        Action(Menu.EDIT, 10, "Paste an &Escaped String", paste_escaped, "Ctrl+Shift+V"),
        Action(
            Menu.EDIT,
            10,
            "Select &All",
            partial(to_field, lambda field: field.selectAll(), select_all),
            Keys.SelectAll,
        ),
    ]


def copy_actions(state: State) -> list[Action]:
    """Each takes the selection, or everything while there is none."""
    return [
        Action(
            Menu.EDIT, 20, text, partial(_copy, state, form), keys, enabled=lambda: state.encoding is not None
        )
        for text, form, keys in (
            ("Copy as &Ids", "IDS", "Ctrl+Shift+C"),
            ("Copy as Piece&s", "PIECES", "Ctrl+Shift+P"),
            ("Copy as Te&xt", "TEXT", ""),
            ("Copy as a &JSON String", "JSON", "Ctrl+Shift+J"),
            ("Copy as a P&ython String", "PYTHON", ""),
        )
    ]


def _copy(state: State, form: str) -> None:
    """`form` names a `Form`, whose module brings the exporters with it and so stays out of the launch."""
    encoding, tokens, stretch = state.encoding, state.selection, state.selected_bytes
    if encoding is None:
        return
    if not tokens and not stretch:
        tokens, stretch = range(len(encoding)), range(len(encoding.source))
    if encoding.provisional and len(tokens) == len(encoding):
        state.failed.emit(
            InspectorError("Only the beginning is tokenized so far. Copy again once all is counted.")
        )
        return

    def work() -> QByteArray:
        from engine.display.copies import Form, copied

        return packed(copied(encoding, tokens, stretch, Form[form]))

    state.workers.run(
        "copy", work, lambda text: QApplication.clipboard().setMimeData(text_data(text)), label="Copying"
    )

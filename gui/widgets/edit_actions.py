"""The usual commands of the Edit menu, for a tab that has the text's editor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from engine.inputs import Text
from gui.actions import Action, Menu
from gui.state import State
from gui.widgets.editor import TrueTextEdit

Keys = QKeySequence.StandardKey
Field = QLineEdit | QPlainTextEdit
Command = Callable[[], object]


def edit_actions(
    state: State, editor: TrueTextEdit, *, copy: Command, select_all: Command | None = None
) -> list[Action]:
    """Each goes to the field that has the focus. Without one, it is the tab's own, or the editor's."""

    def to_field(command: Callable[[Field], object], otherwise: Command | None = None) -> None:
        if isinstance(focus := QApplication.focusWidget(), Field):
            command(focus)
        elif otherwise:
            otherwise()
        elif editor.isVisible():
            command(editor)

    def paste_escaped() -> None:
        from engine.export.string_literals import unescape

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
        Action(Menu.EDIT, 10, "&Copy", partial(to_field, lambda field: field.copy(), copy), Keys.Copy),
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

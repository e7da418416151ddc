"""What the Edit menu does with the tokens."""

from functools import partial

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QApplication

from engine import InspectorError
from gui.actions import Action, Menu
from gui.state import State
from gui.widgets.clipboard import packed, text_data
from gui.widgets.edit_actions import edit_actions
from gui.widgets.editor import TrueTextEdit


def token_edit_actions(state: State, editor: TrueTextEdit) -> list[Action]:
    def select_all() -> None:
        if (encoding := state.encoding) is not None:
            state.select(range(len(encoding)), source_bytes=range(len(encoding.source)))

    return edit_actions(state, editor, copy=partial(_copy, state, "TEXT"), select_all=select_all)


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
        from engine.export.copies import Form, copied

        return packed(copied(encoding, tokens, stretch, Form[form]))

    state.workers.run(
        "copy", work, lambda text: QApplication.clipboard().setMimeData(text_data(text)), label="Copying"
    )

"""The actions that write files, live in every tab."""

from typing import TYPE_CHECKING

from engine import InspectorError
from gui.actions import Action, Menu
from gui.state import State

if TYPE_CHECKING:
    from gui.main_window import MainWindow


def actions(state: State, window: "MainWindow") -> list[Action]:
    """Each imports its dialog when it runs, which keeps the exporters out of the launch."""

    def export() -> None:
        from gui.export.export_dialog import ExportDialog

        if offer := window.tabs.front.offer():
            ExportDialog(state, window, offer).open()
        else:
            state.failed.emit(
                InspectorError("There is nothing to export yet. Try again once it is on screen.")
            )

    def save() -> None:
        from gui.export.save_dialog import SaveDialog

        assert state.tokenizer
        SaveDialog(state, window, state.tokenizer).open()

    def add_tokens() -> None:
        from gui.export.what_if_dialog import WhatIfDialog

        assert state.tokenizer
        WhatIfDialog(state, window, state.tokenizer).open()

    def is_loaded() -> bool:
        return state.tokenizer is not None

    def can_save() -> bool:
        return bool(state.tokenizer and state.tokenizer.blueprint.native_files)

    def can_extend() -> bool:
        return bool(state.tokenizer and state.tokenizer.blueprint.extend)

    return [
        Action(Menu.FILE, 40, "&Export…", export, "Ctrl+Shift+E", enabled=is_loaded, toolbar_text="Export…"),
        Action(Menu.FILE, 40, "&Save Tokenizer…", save, "Ctrl+Shift+S", enabled=can_save),
        Action(Menu.TOKENIZER, 40, "&What If I Add Tokens?", add_tokens, enabled=can_extend),
    ]

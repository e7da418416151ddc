"""The command `tokenizer-inspector`."""

import sys

from PySide6.QtWidgets import QApplication

import engine
import resources
from engine.inputs import Text
from gui.main_window import MainWindow
from gui.shell.settings import open_settings
from gui.state import State


def main() -> int:
    app = QApplication(sys.argv[:1])
    state = State()
    window = MainWindow(state, open_settings())
    state.set_text(Text((resources.FOLDER / "sample.txt").read_bytes()))
    state.open_tokenizer(engine.load, "Loading")
    window.show()
    return app.exec()

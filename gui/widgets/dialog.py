"""What the window's dialogs have in common."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gui.workers import Workers


class Dialog(QDialog):
    """Shown with `open`. When it closes it deletes itself, and cancels the work in its own lane."""

    def __init__(self, parent: QWidget, title: str, workers: Workers) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.workers, self.lane = workers, title

    def done(self, result: int) -> None:
        self.workers.cancel(self.lane)
        super().done(result)

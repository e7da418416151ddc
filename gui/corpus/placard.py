"""What stands in place of a report: an invitation, the progress, or why there is none."""

from time import monotonic

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.wording import progress_text
from gui.widgets import plain
from gui.widgets.progress import ProgressBar
from gui.workers import Request

INVITATION = (
    "Drop files or a folder here",
    "Text, JSON Lines, CSV or Parquet, plain or gzipped. Chat records go through the template.\n"
    "Add more tokenizers above to see which suits your text.",
)


class Placard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading, self.detail = plain.label(), plain.label(wrap=True, selectable=True)
        font = self.heading.font()
        font.setPointSizeF(1.5 * font.pointSizeF())
        self.heading.setFont(font)
        self.bar = ProgressBar("Progress of the count")
        self.bar.setFixedWidth(420)
        self.files_button, self.folder_button = QPushButton("Choose Files…"), QPushButton("Choose a Folder…")
        self.cancel_button, self.again_button = QPushButton("Cancel"), QPushButton("Count Again")
        self._buttons = self.files_button, self.folder_button, self.cancel_button, self.again_button
        row = QHBoxLayout()
        row.addStretch()
        for button in self._buttons:
            row.addWidget(button)
        row.addStretch()
        column = QVBoxLayout(self)
        column.setSpacing(12)
        column.addStretch(2)
        for label in self.heading, self.detail:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addWidget(self.bar, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addLayout(row)
        column.addStretch(3)
        self.invite()

    def invite(self) -> None:
        self._show(*INVITATION, self.files_button, self.folder_button)

    def show_progress(self, request: Request) -> None:
        done, total = request.progress
        self._show(
            "Counting…", progress_text(done, total, monotonic() - request.began), self.bar, self.cancel_button
        )
        self.bar.show_progress(done, total)

    def explain(self, heading: str, detail: str = "") -> None:
        self._show(heading, detail, self.again_button)

    def _show(self, heading: str, detail: str, *controls: QWidget) -> None:
        self.heading.setText(heading)
        self.detail.setText(detail)
        for control in self.bar, *self._buttons:
            control.setVisible(control in controls)

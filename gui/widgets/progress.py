"""A bar for the progress of a request."""

from PySide6.QtWidgets import QProgressBar

STEPS = 1000
"""A bar counts in 32 bits, which the bytes of a download can exceed."""


class ProgressBar(QProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName(name)

    def show_progress(self, done: int, total: int) -> None:
        """Without a total, it shows only that the work goes on."""
        self.setMaximum(STEPS if total else 0)
        self.setValue(done * STEPS // total if total else 0)

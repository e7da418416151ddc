"""An editor that keeps the true text, at a cost that does not follow its size."""

from gui.widgets.editor.editing import TrueTextEdit

__all__ = ["TrueTextEdit"]

"""A painted viewport over an encoding, whose cost follows what is on screen."""

from gui.widgets.tokens.faces import Mode
from gui.widgets.tokens.view import TokenView

__all__ = ["Mode", "TokenView"]

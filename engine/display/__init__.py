"""How tokens and text are shown, in the window, the terminal and exported pages alike."""

from engine.display.characters import visible, visible_bytes, visible_piece
from engine.display.grouping import Cell, as_pieces, cell_start, cells
from engine.display.looks import Look, look_of, looks_of

__all__ = [
    "Cell",
    "Look",
    "as_pieces",
    "cell_start",
    "cells",
    "look_of",
    "looks_of",
    "visible",
    "visible_bytes",
    "visible_piece",
]

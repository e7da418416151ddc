"""IndicTrans2: a SentencePiece model and a dictionary for each side of a translation."""

from engine.files import Files
from engine.pipeline import Blueprint

FILES = ("model.SRC", "model.TGT", "dict.SRC.json", "dict.TGT.json")


def matches(files: Files) -> bool:
    return any(map(files.has, FILES))


def open(files: Files) -> Blueprint:
    # Every load calls `matches`, and should not pay for compiling this family's patterns.
    from engine.families.indictrans.blueprint import blueprint_of

    files.require(FILES, "IndicTrans2")
    return blueprint_of(files, files.contents(FILES))

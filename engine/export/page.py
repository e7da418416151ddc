"""An encoding as one web page, with no scripts and nothing to fetch."""

from html import escape
from string import Template

import resources
from engine import utf8
from engine.display import Cell, Look, visible_piece
from engine.encoding import Encoding, Layer
from engine.export.cells import cell_blocks
from engine.export.escapes import without_controls
from engine.export.formats import Chunks


def html_page(encoding: Encoding, title: str) -> Chunks:
    head, tail = (resources.FOLDER / "page.html").read_text(encoding="utf-8").split("$cells")
    yield (
        Template(head)
        .substitute(
            title=escape(without_controls(title)),
            tokens=f"{len(encoding):,}",
            characters=f"{utf8.count_characters(encoding.source):,}",
            bytes=f"{len(encoding.source):,}",
        )
        .encode()
    )
    seen: set[Look] = set()
    for block in cell_blocks(encoding):
        seen.update(cell.look for cell in block)
        yield "".join(_cell(encoding, cell) for cell in block).encode()
    legend = (f'<span class="{look}"><b>{look}</b></span>' for look in Look if look in seen - {Look.TEXT})
    yield Template(tail).substitute(legend="".join(legend)).encode()


def _cell(encoding: Encoding, cell: Cell) -> str:
    tokens = [encoding.token(index) for index in cell.tokens]
    ids = " ".join(str(token.id) for token in tokens)
    pieces = " ".join(visible_piece(token.piece) for token in tokens) or cell.look
    hint = escape(f"{pieces}, bytes {cell.byte_start}–{cell.byte_end}")
    loss = encoding.layers.get(Layer.LOSS)
    learned = " learned" if loss is not None and tokens and loss[cell.tokens.start] else ""
    line_end = "</p>\n<p>" if cell.ends_line else ""
    return (
        f'<span class="{cell.look}{learned}" title="{hint}"><b>{escape(cell.label)}</b>{ids}</span>{line_end}'
    )

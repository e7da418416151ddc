"""An encoding as one web page, with no scripts and nothing to fetch."""

from functools import lru_cache, partial
from html import escape
from string import Template

import numpy as np

import resources
from engine import utf8
from engine.display import Look, visible_piece
from engine.encoding import Encoding, Layer
from engine.errors import InspectorError
from engine.export.cells import cell_blocks
from engine.export.escapes import without_controls
from engine.export.formats import Chunks
from engine.export.tables import REMEMBERED_CELLS
from engine.vocabulary import Vocabulary

MAX_PAGE_TOKENS = 2_000_000
NEW_LINE = "</p>\n<p>"


def html_page(encoding: Encoding, title: str) -> Chunks:
    if len(encoding) > MAX_PAGE_TOKENS:
        raise InspectorError(
            f"A page of over {MAX_PAGE_TOKENS:,} tokens is too large for a browser. "
            "Export CSV or JSON Lines, or a shorter text."
        )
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
    markup = lru_cache(REMEMBERED_CELLS)(partial(_markup, encoding.vocabulary))
    loss, seen = encoding.layers.get(Layer.LOSS), set[Look]()
    for block in cell_blocks(encoding):
        seen.update(cell.look for cell in block)
        parts = []
        for cell in block:
            first, stop = cell.tokens.start, cell.tokens.stop
            learned = loss is not None and first < stop and bool(loss[first])
            before, after = markup(cell.look, cell.label, encoding.ids[first:stop].tobytes(), learned)
            parts.append(f"{before}{cell.byte_start}–{cell.byte_end}{after}{NEW_LINE * cell.ends_line}")
        yield "".join(parts).encode()
    legend = (f'<span class="{look}"><b>{look}</b></span>' for look in Look if look in seen - {Look.TEXT})
    yield Template(tail).substitute(legend="".join(legend)).encode()


def _markup(vocabulary: Vocabulary, look: Look, label: str, ids: bytes, learned: bool) -> tuple[str, str]:
    """What stands before and after a cell's span. `ids` is the memory of an `Ids`, which can be a key."""
    tokens = list(map(vocabulary.get, np.frombuffer(ids, np.int32).tolist()))
    pieces = " ".join(visible_piece(token.piece) for token in tokens) or look
    return (
        f'<span class="{look}{" learned" * learned}" title="{escape(pieces)}, bytes ',
        f'"><b>{escape(label)}</b>{" ".join(str(token.id) for token in tokens)}</span>',
    )

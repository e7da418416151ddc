"""The panel beside the tokens: all about the selection or, while there is none, about the tokenizer."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QRectF, QSettings, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from engine import Encoding, Kind, Tokenizer
from engine.display import Look, cells, look_of, visible, visible_bytes, visible_piece
from engine.display.facts import MEANINGS, SHOWN_BYTES, hexadecimal, kind, span, whole_characters
from engine.display.finding import bytes_under, occurrences
from engine.display.grouping import foldable_ids
from engine.display.layers import layer_title, layer_value
from engine.wording import counted
from gui import registry
from gui.inspect.facts import FactGrid
from gui.inspect.fold import Fold
from gui.parts import DetailSection
from gui.state import State
from gui.theme import text_font, theme_of
from gui.widgets import layouts, plain

Fact = tuple[str, str]
HINT = "Select a token to see what it is made of."
FIRST_UNFOLDED = "Characters"
FOLD_HINT = "A run of one token. A double click, or Enter, unfolds it or folds it again."
LISTED_IDS = 32
COUNT_TITLE = "In this text"


class Details(QScrollArea):
    def __init__(self, state: State) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Details")
        self.setMinimumWidth(220)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._state = state
        self._is_idle = False
        self.heading, self.meaning, self.grid = Heading(), plain.label(wrap=True), FactGrid()
        self.vocabulary_button = plain.flat_button(
            "Show in Vocabulary  →", "Show this token in the vocabulary"
        )
        self.folds = {title: Fold(state, title, name) for title, name in registry.DETAIL_SECTIONS.items()}
        self.setWidget(page := QWidget())
        parts = self.heading, self.meaning, self.grid, self.vocabulary_button, *self.folds.values()
        layouts.column(*parts, on=page, spacing=8, margins=(6, 4, 4, 4)).addStretch(1)
        state.selection_changed.connect(self._refresh)
        state.tokenizer_changed.connect(self._refresh)
        state.encoding_changed.connect(self._after_encoding)
        self._refresh()

    def unfold(self, title: str) -> DetailSection:
        self.folds[title].button.setChecked(True)
        return self.folds[title].section()

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue(
            "unfolded", "|".join(title for title, fold in self.folds.items() if fold.button.isChecked())
        )

    def restore_layout(self, settings: QSettings) -> None:
        for title, fold in self.folds.items():
            fold.button.setChecked(title in str(settings.value("unfolded", FIRST_UNFOLDED)).split("|"))

    def _after_encoding(self) -> None:
        if not self._is_idle:
            self._refresh()

    def _refresh(self) -> None:
        state, encoding, tokens = self._state, self._state.encoding, self._state.selection
        state.workers.cancel("occurrences")
        self._is_idle = encoding is None or not (tokens or _is_dropped(encoding, state.selected_bytes))
        if encoding is None or self._is_idle:
            self._show(
                "", Look.TEXT, HINT, list(_tokenizer_facts(state.tokenizer)) if state.tokenizer else []
            )
        elif not tokens:
            stretch = state.selected_bytes
            first_bytes = encoding.source[stretch.start : stretch[: SHOWN_BYTES + 1].stop]
            facts = [("Bytes", hexadecimal(first_bytes)), ("Span", span(stretch))]
            self._show(_label(encoding, stretch), Look.DROPPED, MEANINGS[Look.DROPPED], facts)
        else:
            self._show_tokens(encoding, tokens)
        self.vocabulary_button.setVisible(state.selected_id is not None)
        for fold in self.folds.values():
            fold.refresh()

    def _show_tokens(self, encoding: Encoding, tokens: range) -> None:
        first_piece = visible_piece(encoding.token(tokens.start).piece)
        label = _label(encoding, bytes_under(encoding, tokens)) or first_piece
        if len(tokens) == 1:
            index, look = tokens.start, look_of(encoding, tokens.start)
            facts = list(_token_facts(self._state, encoding, index))
            self._show(label or look.value, look, "" if look is Look.TEXT else MEANINGS[look], facts, index)
        else:
            folds = _is_fold(encoding, tokens)
            look, hint = (look_of(encoding, tokens.start), FOLD_HINT) if folds else (Look.TEXT, "")
            self._show(label, look, hint, list(_run_facts(encoding, tokens, folds=folds)), tokens.start)
        if len(tokens) <= LISTED_IDS and not encoding.provisional:
            ids = tuple(encoding.ids[tokens.start : tokens.stop].tolist())
            self._state.workers.run("occurrences", partial(occurrences, encoding, ids), self._show_count)

    def _show(self, label: str, look: Look, meaning: str, facts: list[Fact], index: int = 0) -> None:
        self.heading.show_label(label, look, index)
        plain.say_or_hide(self.meaning, meaning)
        self.grid.show_facts(facts)

    def _show_count(self, count: int) -> None:
        times = "once" if count == 1 else f"{count:,} times"
        self.grid.show_facts(
            [(name, times if name == COUNT_TITLE else value) for name, value in self.grid.facts]
        )


class Heading(QWidget):
    """The selection, large, in the look that it has in the view."""

    def __init__(self) -> None:
        super().__init__(font=text_font(1.4))
        self.text, self._look, self._index = "", Look.TEXT, 0

    def show_label(self, text: str, look: Look, index: int) -> None:
        self.text, self._look, self._index = text, look, index
        self.setAccessibleName(text)
        self.setVisible(bool(text))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, round(self.fontMetrics().height() * 1.7))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        style = theme_of(self.palette()).style(self._look, self._index)
        area = self.rect().adjusted(14, 0, -14, 0)
        with QPainter(self) as painter:
            style.paint(painter, QRectF(self.rect()), 6)
            painter.setPen(style.ink)
            shown = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)


def _label(encoding: Encoding, stretch: range) -> str:
    return visible(whole_characters(encoding.source, stretch, SHOWN_BYTES)) if stretch else ""


def _is_dropped(encoding: Encoding, uncovered: range) -> bool:
    """Text has no tokens either where it lies past a first look, or where nothing is aligned."""
    return encoding.aligned and bool(uncovered) and uncovered.stop <= len(encoding.source)


def _is_fold(encoding: Encoding, tokens: range) -> bool:
    grouped = cells(encoding, tokens, folds=foldable_ids(encoding.vocabulary))
    first = next(cell for cell in grouped if cell.tokens)
    return first.folded and first.tokens == tokens


def _token_facts(state: State, encoding: Encoding, index: int) -> Iterator[Fact]:
    # Its regular expressions stay out of the launch.
    from engine.scripts import scripts_in

    token, stretch = encoding.token(index), bytes_under(encoding, range(index, index + 1))
    roles = state.tokenizer.roles if state.tokenizer else {}
    yield "Id", str(token.id)
    yield "Piece", visible_piece(token.piece)
    yield "Kind", kind(encoding, index)
    if played := [role for role, token_id in roles.items() if token_id == token.id]:
        yield "Role", ", ".join(played)
    if token.bytes != encoding.covered(index):
        yield "Stands for", visible_bytes(token.bytes, longest=SHOWN_BYTES)
    yield "Bytes", hexadecimal(token.bytes)
    if token.kind in (Kind.TEXT, Kind.ADDED) and (scripts := scripts_in(token.bytes.decode(errors="ignore"))):
        yield "Script", ", ".join(scripts)
    if token.score is not None:
        yield encoding.vocabulary.score_name.capitalize(), f"{token.score:.7g}"
    yield "Place", f"token {index:,}" + (f", bytes {span(stretch)}" if encoding.aligned else "")
    yield from ((layer_title(name), layer_value(encoding, name, index)) for name in encoding.layers)
    yield COUNT_TITLE, "…"


def _run_facts(encoding: Encoding, tokens: range, *, folds: bool) -> Iterator[Fact]:
    is_short = len(tokens) <= LISTED_IDS
    listed, more = (
        (tokens[:1], f" × {len(tokens):,}") if folds else (tokens[:LISTED_IDS], "" if is_short else " …")
    )
    yield "Selected", f"{counted(len(tokens), 'token')}, {tokens.start:,} to {tokens[-1]:,}"
    if stretch := bytes_under(encoding, tokens):
        yield "Span", f"{counted(len(stretch), 'byte')}, {span(stretch)}"
    yield "Ids", " ".join(str(encoding.ids[index]) for index in listed) + more
    yield "Pieces", " ".join(visible_piece(encoding.token(index).piece) for index in listed) + more
    if is_short:
        yield COUNT_TITLE, "…"


def _tokenizer_facts(tokenizer: Tokenizer) -> Iterator[Fact]:
    blueprint, vocabulary = tokenizer.blueprint, tokenizer.vocabulary
    yield "Tokenizer", tokenizer.name
    yield "Family", blueprint.family
    yield "Algorithm", blueprint.algorithm
    yield "Vocabulary", counted(len(vocabulary), "id")
    if blueprint.max_length:
        yield "Longest input", counted(blueprint.max_length, "token")
    for role, token_id in tokenizer.roles.items():
        remark = ", corrected" if role in tokenizer.pipeline.corrected_roles else ""
        yield (
            role[:1].upper() + role[1:],
            f"{visible_piece(vocabulary.get(token_id).piece)}  ({token_id}{remark})",
        )

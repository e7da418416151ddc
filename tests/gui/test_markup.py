"""Tokens, names and messages that look like HTML or hold "&" read as they are, wherever they are shown."""

import json
import sys
from itertools import product

import pytest
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QLabel, QTabBar, QTextBrowser, QWidget

from engine import InspectorError
from engine.chat import parse_record
from engine.inputs import Text
from tests.chats import small_model

TAIL = "qz"
"""Survives any misreading, and so tells where the rest should be."""
MARKUP = f"<b>x&amp;&y<br>{TAIL}"
SHOWN_ROWS = 30

needs_any_file_name = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no < in a name")


def as_html(text):
    (document := QTextDocument()).setHtml(text)
    return document.toPlainText()


def as_guessed(text):
    """Qt takes a text for HTML if it has a tag early on, and one may always have."""
    return as_html(text) if "<" in text else text


def as_caption(text):
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def tooltips(model, parent=QModelIndex()):  # noqa: B008
    for row, column in product(range(SHOWN_ROWS), range(12)):
        if (index := model.index(row, column, parent)).isValid():
            yield index.data(Qt.ItemDataRole.ToolTipRole) or ""


def readings(window):
    for widget in window.findChildren(QWidget):
        yield as_guessed(widget.toolTip())
        match widget:
            case QLabel():
                text = widget.text()
                text = text if widget.textFormat() is Qt.TextFormat.PlainText else as_guessed(text)
                yield as_caption(text) if widget.buddy() else text
            case QAbstractButton():
                yield as_caption(widget.text())
            case QTabBar():
                yield from (as_caption(widget.tabText(index)) for index in range(widget.count()))
            case QTextBrowser():
                yield widget.toPlainText()
            case QAbstractItemView():
                yield from map(as_guessed, tooltips(widget.model()))
    yield from (as_caption(action.text()) for action in window.findChildren(QAction))


@pytest.fixture
def look(window, settle):
    """`look()` checks every text of the window that has the markup in it. There must be a new one."""
    known = set()

    def look():
        settle(window.state)
        seen = {text for text in readings(window) if TAIL in text}
        assert [text for text in seen if text.count(MARKUP) != text.count(TAIL)] == []
        assert seen - known
        known.update(seen)

    return look


def test_in_a_token(window, load, look, settle):
    state, extended = window.state, small_model().with_added_tokens([MARKUP])
    state.set_text(Text(MARKUP.encode()))
    load(extended)
    window.tabs.front.details.unfold("Why this split?")
    state.select(range(len(state.encoding))[-1:])
    look()
    window.tabs.front.panels.bring_forward("Batch")
    look()
    window.tabs.bring_forward("Vocabulary").filters.search.setText(str(len(extended.vocabulary) - 1))
    settle(state)
    assert MARKUP in map(as_guessed, tooltips(window.tabs.front.model))
    state.asked.emit("Compare", (small_model(),))
    look()


def test_in_a_role_and_in_an_error_of_the_template(window, load, look):
    load(small_model())
    window.state.asked.emit("Chat", parse_record([{"role": MARKUP, "content": "Hi"}]))
    window.tabs.front.panels.front.template.editor.selectAll()
    window.tabs.front.panels.front.template.editor.insert_source(b"{{ raise_exception(messages[0].role) }}")
    look()


@needs_any_file_name
def test_in_the_name_of_a_tokenizer(window, drop, look, choose, mistral, tmp_path):
    (path := tmp_path / f"{MARKUP}.model").write_bytes(mistral.files.read(mistral.files.chosen))
    drop(path)
    look()
    for title in "Compare", "Corpus", "Check":
        window.tabs.bring_forward(title)
        look()


@needs_any_file_name
def test_in_the_names_of_a_corpus_and_of_its_field(window, drop, look, tmp_path):
    (path := tmp_path / f"{MARKUP}.jsonl").write_text(json.dumps({MARKUP: "one two"}) + "\noops\n")
    results = window.tabs.bring_forward("Corpus").results
    drop(path)
    for index in range(results.count()):
        results.setCurrentIndex(index)
    look()


@needs_any_file_name
def test_in_the_question_before_a_file_is_replaced(export, look, tmp_path):
    (path := tmp_path / f"{MARKUP}.json").write_text("old")
    export(path)
    look()


def test_in_an_error(window, look):
    window.state.failed.emit(InspectorError(MARKUP))
    look()

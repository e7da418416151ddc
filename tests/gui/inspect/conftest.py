import pytest
from PySide6.QtWidgets import QApplication

from engine.inputs import Text


@pytest.fixture
def tab(window):
    yield window.tabs.front
    QApplication.clipboard().clear()


@pytest.fixture
def show(window, settle):
    """`show(text, tokenizer)` inspects a text, and returns its encoding."""

    def show(text, tokenizer=None):
        window.state.set_text(Text(text.encode()))
        if tokenizer:
            window.state.open_tokenizer(lambda: tokenizer, "Loading")
        settle(window.state)
        return window.state.encoding

    return show

from dataclasses import replace

import pytest
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QToolButton

from engine import Option
from engine.loading.catalogue import built_ins, presets
from gui import settings
from gui.widgets import picker
from gui.widgets.picker import Picker
from tests.gui.driving import CONTROL, SHIFT, Key

LANGUAGES = {"hin_Deva": "Hindi", "tam_Taml": "Tamil"}
OPTIONS = (
    Option("mode", "Mode", "", "source", ("source", "target"), is_mode=True),
    Option("language", "Source language", "", "hin_Deva", tuple(LANGUAGES), LANGUAGES, open_ended=True),
    Option("length", "Longest blank", "", 80, range(2, 100)),
    Option("tags", "Further tags", "", ()),
    Option("idle", "Changes <nothing> & more", "", False, enabled=False),
)


@pytest.fixture
def controls(window, mistral, load):
    load(replace(mistral, options=mistral.options + OPTIONS))
    return {name: control.widget for name, control in window.toolbar.options.controls.items()}


def enter(qtbot, widget, text):
    qtbot.keyClick(widget, Key.Key_A, CONTROL)
    qtbot.keyClicks(widget, text)
    qtbot.keyClick(widget, Key.Key_Return)


def test_each_kind_of_control_sets_its_option(window, controls, settle, qtbot):
    qtbot.keyClick(controls["add_special"], Key.Key_Space)
    enter(qtbot, controls["language"], "new_Latn")
    enter(qtbot, controls["length"], "12")
    enter(qtbot, controls["tags"], "one, two")
    settle(window.state)
    expected = {"add_special": False, "language": "new_Latn", "length": 12, "tags": ("one", "two")}
    assert window.state.tokenizer.settings.items() >= expected.items()
    assert not controls["idle"].isEnabled()


def test_a_choice_shows_its_name_and_gives_its_value(window, controls, settle, qtbot):
    qtbot.keyClick(controls["language"], Key.Key_Down)
    settle(window.state)
    assert controls["language"].currentText() == "Tamil (tam_Taml)"
    assert window.state.tokenizer.settings["language"] == "tam_Taml"


def test_the_mode_has_a_shortcut(window, controls, settle, qtbot):
    qtbot.keyClick(window, Key.Key_M, CONTROL | SHIFT)
    settle(window.state)
    assert window.state.tokenizer.settings["mode"] == "target"
    assert [button.isChecked() for button in controls["mode"].findChildren(QToolButton)] == [False, True]


def test_seven_options_are_whole_at_1024_pixels(window, controls, qtbot):
    def are_whole():
        for widget in controls.values():
            assert widget.visibleRegion().boundingRect() == (widget.rect() if widget.isEnabled() else QRect())

    qtbot.waitUntil(are_whole)
    assert window.width() == 1024


def test_another_reading_loads_the_same_source(window, mistral, monkeypatch, settle, qtbot):
    def load(source, *, reading, **_):
        return replace(mistral, reading=reading, readings=("first", "second"))

    monkeypatch.setattr(settings, "load", load)
    assert "reading" not in window.toolbar.options.controls
    window.opener.change_reading("first")
    settle(window.state)
    qtbot.keyClick(window.toolbar.options.controls["reading"].widget, Key.Key_Down)
    settle(window.state)
    assert window.state.tokenizer.reading == "second"


@pytest.mark.parametrize(
    ("query", "revision", "source"),
    [
        ("KIMI", "", "moonshotai/Kimi-K2-Instruct"),
        ("tekken mistral", "", "mistral-tekken"),
        ("Qwen/Qwen3", "v1", "Qwen/Qwen3@v1"),
    ],
)
def test_the_picker_finds_a_tokenizer_by_keyboard(
    window, mistral, monkeypatch, settle, qtbot, query, revision, source
):
    asked = []
    monkeypatch.setattr(picker, "catalogue", lambda: [*built_ins(), *presets()])
    monkeypatch.setattr(settings, "load", lambda source, **_: asked.append(source) or mistral)
    qtbot.keyClick(window, Key.Key_K, CONTROL)
    settle(window.state)
    dialog = window.findChild(Picker)
    qtbot.keyClicks(dialog.revision, revision)
    enter(qtbot, dialog.search, query)
    settle(window.state)
    assert asked == [source]

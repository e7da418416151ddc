from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from engine.display import Look
from engine.encoding import Layer
from gui.theme import dark_palette, theme_of
from gui.widgets.tokens import Mode, TokenView
from tests.gui.driving import CONTROL, LEFT, SHIFT, Key

MIXED = "".join(f"Line {number}: क्षत्रिय 👩‍🚀 مرحبا {'word ' * (number % 40)}\n" for number in range(60))


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(view := TokenView())
    view.resize(600, 300)
    with qtbot.waitExposed(view):
        view.show()
    return view


def boxes(view):
    return [box for row, _ in view.screen_rows() for box in row.boxes]


def click(qtbot, view, index, **more):
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.token_rect(index).center(), **more)


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("text", [MIXED, MIXED.replace("\n", " ")], ids=["lines", "one line"])
@pytest.mark.parametrize("direction", [1, -1])
def test_scrolling_passes_every_token(view, mistral, mode, text, direction):
    view.set_mode(mode)
    view.set_encoding(encoding := mistral.encode(text))
    bar, seen = view.verticalScrollBar(), set()
    if direction < 0:
        bar.setValue(bar.maximum())
    while True:
        shown = [index for box in boxes(view) for index in box.cell.tokens]
        assert shown == list(range(shown[0], shown[-1] + 1))
        if seen >= set(shown):
            break
        seen.update(shown)
        view.scroll_by(direction * 250)
    assert seen == set(range(len(encoding)))


def test_any_token_can_be_revealed_and_clicked(view, mistral, qtbot):
    view.set_encoding(encoding := mistral.encode(MIXED))
    for index in np.random.default_rng(0).integers(len(encoding), size=40).tolist():
        view.reveal(index)
        click(qtbot, view, index)
        assert view.marks.selection == range(index, index + 1)


def test_keys_move_and_extend_the_selection(view, mistral, qtbot):
    view.set_encoding(encoding := mistral.encode(MIXED))
    click(qtbot, view, 1)
    qtbot.keyClick(view, Key.Key_Right)
    qtbot.keyClick(view, Key.Key_Right, SHIFT)
    assert view.marks.selection == range(2, 4)
    qtbot.keyClick(view, Key.Key_End, CONTROL)
    assert view.marks.selection.start == len(encoding) - 1
    assert view.token_rect(len(encoding) - 1)


def test_an_arabic_line_runs_from_the_right(view, mistral):
    view.set_encoding(mistral.with_options(add_special=False).encode("مرحبا بالعالم"))
    assert all(one.x > following.x for one, following in pairwise(boxes(view)))
    assert boxes(view)[0].x > view.width() / 2


def test_a_run_of_one_placeholder_is_a_cell_that_unfolds(view, mistral, qtbot):
    view.set_encoding(mistral.with_options(parse_special=True, add_special=False).encode("[INST]" * 30))
    assert [box.cell.label for box in boxes(view)] == ["[INST] × 30"]
    qtbot.mouseDClick(view.viewport(), LEFT, pos=view.token_rect(0).center())
    assert [box.cell.label for box in boxes(view)] == ["[INST]"] * 30


@pytest.mark.parametrize("layer", [Layer.MESSAGE, Layer.LOSS, Layer.ATTENTION, Layer.TYPE_ID])
def test_each_layer_shows_in_the_picture(view, mistral, layer):
    view.set_encoding(encoding := mistral.encode("one two three"))
    bare = view.image()
    view.set_encoding(replace(encoding, layers={layer: np.array([0, 0, 1, 1])}))
    assert view.image() != bare
    view.set_loss_shown(False)
    assert (view.image() == bare) == (layer is Layer.LOSS)


@pytest.mark.parametrize("text", [" ", "7", "a", "\u0301", "\n"], ids=ascii)
def test_a_long_run_of_one_character_costs_only_a_screen(view, mistral, text):
    view.set_encoding(encoding := mistral.encode(text * 30_000))
    view.reveal(len(encoding) // 2)
    assert view.token_rect(len(encoding) // 2)
    assert len(view.visible_tokens) < 2000


def test_no_two_looks_differ_by_colour_alone(qapp):
    for palette in qapp.palette(), dark_palette():
        styles = [theme_of(palette).style(look) for look in Look]
        shapes = {
            (bool(style.outline), style.line, style.corners, style.hatched, style.ink.name() == "#ffffff")
            for style in styles
        }
        assert len(shapes) == len(Look)

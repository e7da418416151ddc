import pytest

from engine.explain import StageName
from engine.inputs import Text
from tests.gui.driving import Key
from tests.specimens import specimen


@pytest.fixture
def select(window, settle):
    """`select(text, index)` inspects the text and selects a token. It gives the unfolded section."""

    def select(text, index):
        window.state.set_text(Text(text.encode()))
        settle(window.state)
        window.state.select(range(index, index + 1))
        section = window.tabs.front.details.unfold("Why this split?")
        settle(window.state)
        return section

    return select


def shown(section):
    return {name: row.stage.parts for name, row in section.rows.items() if row.isVisible()}


def test_the_selected_token_is_unfolded_to_its_letters(select, qtmodeltester):
    section = select("a Tokenizers", 3)
    assert shown(section) == {
        StageName.TYPED: ("·Tokenizers",),
        StageName.NORMALIZED: ("▁Tokenizers",),
        StageName.PIECES: ("▁Token", "izers"),
    }
    steps = section.tree.steps
    first, second = steps.index(0, 0), steps.index(1, 0)
    assert (section.tree.isExpanded(first), section.tree.isExpanded(second)) == (False, True)
    assert second.data() == steps.index(0, 0, second).data() + steps.index(1, 0, second).data() == "izers"
    assert steps.index(1, 1).data().startswith("rank ")
    assert section.rows[StageName.PIECES].accessibleName() == "Pieces: ▁Token, izers"
    qtmodeltester.check(steps)


def test_the_keyboard_moves_to_another_tokens_reason(select, qtbot):
    section = select("a Tokenizers", 3)
    qtbot.keyClick(section.tree, Key.Key_Up)
    assert section.reason.text() == "No merge joins ▁Token and izers."
    height = section.tree.sizeHint().height()
    qtbot.keyClick(section.tree, Key.Key_Right)
    assert section.tree.sizeHint().height() > height


def test_it_follows_the_selection_and_forgets_the_old_text(window, select, settle):
    section = select("one two", 1)
    window.state.select(range(2, 3))
    settle(window.state)
    assert shown(section)[StageName.PIECES] == ("▁two",)
    window.state.set_text(Text(b"three"))
    settle(window.state)
    window.state.select(range(1, 2))
    assert shown(section) == {}
    settle(window.state)
    assert shown(section)[StageName.PIECES] == ("▁three",)


def test_dropped_text_is_explained_too(window, select, load, settle):
    load(specimen("wordpiece").tokenizer)
    section = select("a \u200d b", 0)
    window.state.select(range(0), source_bytes=range(2, 5))
    settle(window.state)
    assert list(shown(section).values()) == [("⟨ZWJ⟩",), (), (), ()]
    assert not section.tree.isVisible()


def test_a_long_word_never_widens_the_panel(window, select):
    section = select("人人生而自由平等" * 20, 60)
    details = window.tabs.front.details
    assert section.width() <= details.viewport().width()

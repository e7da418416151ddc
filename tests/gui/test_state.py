from dataclasses import replace

from engine import Note
from engine.inputs import Text


def test_after_rapid_switches_the_encoding_is_of_the_last_input(window, mistral, settle, qapp):
    state = window.state
    for number in range(200):
        state.set_text(Text(b"text %d" % number))
        state.set_options({"add_special": number % 2 == 0})
        if number % 7 == 0:
            state.open_tokenizer(lambda: mistral, "Loading")
        qapp.processEvents()
    settle(state)
    assert state.encoding.source == b"text 199"
    assert list(state.encoding.ids) == list(state.tokenizer.encode("text 199").ids)


def test_options_set_in_quick_succession_all_apply(window, settle):
    window.state.set_options({"add_special": False})
    window.state.set_options({"parse_special": True})
    settle(window.state)
    assert window.state.tokenizer.settings == {"add_special": False, "parse_special": True}


def test_an_automatic_remedy_is_applied_once_though_its_note_stays(window, mistral, settle):
    note = Note("Switched off.", remedy={"add_special": False}, automatic=True)

    def build(settings):
        return replace(mistral.blueprint.build(settings), notes=(note,))

    window.state.open_tokenizer(
        lambda: replace(mistral, blueprint=replace(mistral.blueprint, build=build)), ""
    )
    settle(window.state)
    assert window.state.tokenizer.settings["add_special"] is False

"""Real loads through the window: the picker, a Hub on loopback, logging in and agreeing to code."""

import json

import pytest

from engine.loading.local_models import OLLAMA_MODEL_LAYER
from gui.widgets.permissions import ConsentDialog, LoginDialog
from gui.widgets.picker import Picker
from tests.gguf_files import byte_level_keys, write_gguf
from tests.gui.driving import CONTROL, LEFT, Key
from tests.hub_server import TOKEN, serving
from tests.material import shared, shared_tokenizer

OWN_CLASS = """
open({witness!r}, "w").close()
from transformers import ByT5Tokenizer

class Own(ByT5Tokenizer):
    pass
"""


@pytest.fixture
def hub(tmp_path):
    with serving(tmp_path) as hub:
        yield hub


@pytest.fixture
def picker(window, hub, qtbot, settle):
    qtbot.keyClick(window, Key.Key_K, CONTROL)
    settle(window.state)
    return window.findChild(Picker)


@pytest.fixture
def enter(picker, qtbot):
    def enter(text):
        qtbot.keyClicks(picker.search, text)
        qtbot.keyClick(picker.search, Key.Key_Return)

    return enter


def test_searching_and_enter_open_a_built_in(window, enter, settle):
    enter("TEKKEN")
    settle(window.state)
    assert window.state.tokenizer.source == "mistral-tekken"


def test_arrow_keys_move_through_the_list_past_its_headings(picker, qtbot, qtmodeltester):
    qtmodeltester.check(picker.list.model(), force_py=True)
    shelves = [picker.listing.shelf]
    for _ in range(2):
        qtbot.keyClick(picker.search, Key.Key_Down)
        shelves.append(picker.listing.shelf)
    assert shelves[:2] == ["Built in", "Built in"] != shelves[1:]


def test_a_hub_id_opens_at_its_revision_and_is_then_offered_again(
    window, hub, picker, enter, model_file, qtbot, settle
):
    hub.add("a/b", model_file.parent, revision="v2")
    qtbot.keyClicks(picker.revision, "v2")
    enter("a/b")
    settle(window.state)
    assert window.state.tokenizer.source.startswith("a/b")
    assert window.state.tokenizer.source.endswith("@v2")

    qtbot.waitUntil(lambda: not window.findChild(Picker))
    again = Picker(window, window.state.workers, recent=[])
    settle(window.state)
    qtbot.keyClicks(again.search, "@v2")
    assert (again.listing.source, again.listing.shelf) == ("a/b@v2", "In your Hugging Face cache")
    again.reject()


@pytest.mark.parametrize("name", ["kimi-k2", "taonet-appended", "chatglm-6b", "indictrans2-en-indic"])
def test_our_own_families_open_by_id_and_by_dropping_a_file(window, hub, enter, drop, settle, name):
    folder, state = shared(f"tokenizers/{name}"), window.state
    expected = shared_tokenizer(name).encode(state.text.source).ids.tolist()
    hub.add("a/b", folder)
    enter("a/b")
    settle(state)
    assert (state.tokenizer.source, state.encoding.ids.tolist()) == ("a/b", expected)
    drop(min(folder.glob("*.json")))
    assert (state.tokenizer.source, state.encoding.ids.tolist()) == (str(folder), expected)


def test_a_download_shows_progress_and_can_be_cancelled(window, hub, enter, model_file, mistral, qtbot):
    hub.add("a/b", model_file.parent)
    hub.stalled = {model_file.name}
    enter("a/b")
    progress = window.status_bar.progress
    qtbot.waitUntil(lambda: progress.isVisible() and progress.bar.value() > 0, timeout=30_000)
    assert progress.bar.value() <= progress.bar.maximum() / 2
    qtbot.mouseClick(progress.cancel_button, LEFT)
    assert (window.state.workers.running, window.state.tokenizer) == ([], mistral)


def test_a_recent_ollama_model_goes_by_its_name(window, hub, drop, choose, settle, tmp_path):
    blob = write_gguf(tmp_path / "blobs/sha256-abc", byte_level_keys())
    (manifest := tmp_path / "manifests/registry.ollama.ai/library/tiny/1b").parent.mkdir(parents=True)
    manifest.write_text(json.dumps({"layers": [{"mediaType": OLLAMA_MODEL_LAYER, "digest": "sha256:abc"}]}))
    drop(blob)
    choose("Choose…")
    settle(window.state)
    listing = window.findChild(Picker).listing
    assert (listing.shelf, listing.name) == ("Recent", "tiny:1b")


def test_a_model_that_is_not_found_leaves_the_last_tokenizer(window, enter, mistral, settle):
    enter("a/typo")
    settle(window.state)
    assert "not found on the Hub" in window.alerts.banner.label.text()
    assert window.state.tokenizer is mistral


def test_a_gated_model_opens_once_the_hub_accepts_a_token(window, hub, enter, model_file, qtbot, settle):
    hub.add("a/b", model_file.parent, gated=True)
    enter("a/b")
    settle(window.state)
    assert f"{hub.url}/a/b" in window.alerts.banner.label.text()
    qtbot.mouseClick(window.alerts.banner.buttons["Log In…"], LEFT)
    dialog = window.findChild(LoginDialog)
    for token in "hf_wrong", TOKEN:
        assert ("does not accept" in dialog.outcome.text()) == (token == TOKEN)
        dialog.token.selectAll()
        qtbot.keyClicks(dialog.token, token)
        qtbot.keyClick(dialog.token, Key.Key_Return)
        settle(window.state)
    assert window.state.tokenizer.source.startswith("a/b")


def test_dropped_code_runs_only_after_the_user_agrees(window, drop, tmp_path, qtbot, settle):
    (folder := tmp_path / "custom").mkdir()
    (folder / "own.py").write_text(code := OWN_CLASS.format(witness=str(witness := tmp_path / "it ran")))
    config = {"auto_map": {"AutoTokenizer": ["own.Own", None]}}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    drop(folder)

    def review():
        qtbot.mouseClick(window.alerts.banner.buttons["Review the Code…"], LEFT)
        settle(window.state)
        return window.findChild(ConsentDialog)

    dialog = review()
    assert dialog.code.toPlainText() == code
    qtbot.keyClick(dialog, Key.Key_Return)
    qtbot.waitUntil(lambda: not window.findChild(ConsentDialog))
    assert not witness.exists()

    qtbot.mouseClick(review().run_button, LEFT)
    settle(window.state)
    assert witness.exists()
    # ByT5's id is the byte plus 3, and it ends with EOS.
    assert window.state.encoding.ids.tolist() == [*(byte + 3 for byte in window.state.text.source), 1]

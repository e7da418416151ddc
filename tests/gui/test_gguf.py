"""A GGUF in the window."""

from engine.inputs import Text
from tests.gguf_files import byte_level_keys, write_gguf


def test_a_dropped_shard_opens_the_models_tokenizer(window, drop, tmp_path):
    first = write_gguf(tmp_path / "m-00001-of-00002.gguf", byte_level_keys())
    window.state.set_text(Text(b" hello"))
    drop(write_gguf(tmp_path / "m-00002-of-00002.gguf", metadata={"split.no": 1}))
    assert window.state.tokenizer.name == first.name
    assert window.state.encoding.token(0).piece == "Ġhello"


def test_a_dropped_projector_is_named_and_changes_nothing(window, drop, tmp_path, mistral):
    text = window.state.text
    drop(write_gguf(tmp_path / "mmproj-f16.gguf", architecture="clip"))
    assert "multimodal projector" in window.alerts.banner.label.text()
    assert (window.state.tokenizer, window.state.text) == (mistral, text)


def test_encoding_waits_for_a_pattern_that_the_file_lacks(window, drop, settle, tmp_path):
    state = window.state
    drop(write_gguf(tmp_path / "old.gguf", byte_level_keys(pre=None)))
    assert (state.tokenizer.name, state.encoding) == ("old.gguf", None)
    state.set_options({"pattern": "gpt-2"})
    settle(state)
    assert len(state.encoding) and state.notes[0].message.startswith("Unverified")

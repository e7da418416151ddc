from engine.loading.identify import Identified, identify


def test_content_tells_a_tokenizer_from_a_text(tmp_path, model_bytes):
    (model := tmp_path / "notes.txt").write_bytes(model_bytes)
    (text := tmp_path / "prose.model").write_text("Once upon a time")
    assert identify([text, model, tmp_path / "gone"]) == Identified((model,), (text, tmp_path / "gone"))


def test_the_files_of_one_tokenizer_stand_for_their_folder(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    (tmp_path / "vocab.json").write_text('{"a": 0}')
    (tmp_path / "merges.txt").write_text("#version: 0.2\n")
    assert identify(tmp_path.iterdir()) == Identified((tmp_path,), ())

import pytest


@pytest.fixture
def model_file(tmp_path, mistral):
    (folder := tmp_path / "my модель").mkdir()
    (path := folder / "tokenizer.model").write_bytes(mistral.files.read(mistral.files.chosen))
    return path

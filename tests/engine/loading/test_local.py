import codecs
import json
import shutil

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.libraries.tiktoken import rank_file
from engine.loading import local, readings
from engine.loading.identify import is_tokenizer
from engine.signatures import binary_kind, what_it_is
from tests.material import shared

TEXT = "hello  wörld<|endoftext|>"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def refusal(source, **arguments):
    with pytest.raises(engine.InspectorError) as caught:
        engine.load(source, **arguments)
    return str(caught.value)


def test_a_folder_is_read_by_transformers_and_a_file_by_its_library(folder):
    expected = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode(TEXT).ids
    whole, single = engine.load(folder), engine.load(folder / "tokenizer.json")
    assert (whole.reading, single.reading) == ("transformers", "tokenizer.json")
    assert set(whole.readings) == set(single.readings) == {"transformers", "tokenizer.json"}
    assert whole.blueprint.library.startswith("transformers ")
    assert single.blueprint.library.startswith("tokenizers ")
    assert whole.encode(TEXT).ids.tolist() == single.encode(TEXT).ids.tolist() == expected


def test_every_reading_opens_again_from_its_source(folder):
    for start in folder, folder / "tokenizer.json":
        for name in engine.load(start).readings:
            assert engine.load(engine.load(start, reading=name).source, reading=name).reading == name
    assert "Its readings: transformers, tokenizer.json" in refusal(folder, reading="spiece.model")


def test_readings_disagree_as_their_libraries_do():
    source = shared("tokenizers/llama2")
    assert engine.load(source).encode(" Hello").ids.tolist() == [1, 15043]
    assert engine.load(source, reading="tokenizer.json").encode(" Hello").ids.tolist() == [1, 29871, 15043]


@pytest.mark.parametrize("name", ["tokenizer_config.json", "vocab.json", "merges.txt"])
def test_a_part_opens_its_folder(folder, name):
    assert is_tokenizer(folder / name)
    assert engine.load(folder / name).source == str(folder)


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("kimi-k2", "kimi"),
        ("taonet-inline", "taonet"),
        ("glm-130b", "glm"),
        ("chatglm-6b", "glm"),
        ("indictrans2-en-indic", "indictrans"),
    ],
)
def test_a_folder_family_claims_each_of_its_files(name, family):
    folder = shared(f"tokenizers/{name}")
    paths = [path for path in folder.iterdir() if "LICENSE" not in path.name]
    for path in folder, *paths:
        default = readings.of(local.locate(path))[0]
        assert (default.family, default.files.source) == (family, str(folder))
    assert engine.load(paths[0]).reading == family


def test_a_bare_model_of_any_name_opens_from_its_folder(tmp_path, model_bytes, mistral, forbid_host):
    forbid_host()
    (tmp_path / "notes.txt").write_bytes(model_bytes)
    (tmp_path / "config.json").write_text("{}")
    assert engine.load(tmp_path).encode(TEXT).ids.tolist() == mistral.encode(TEXT).ids.tolist()
    (tmp_path / "other.model").write_bytes(model_bytes)
    assert "2 tokenizers: notes.txt, other.model" in refusal(tmp_path)
    assert engine.load(tmp_path, reading="other.model").reading == "other.model"


def test_a_bare_model_that_transformers_refuses_opens_by_itself_and_says_so(tmp_path, model_bytes):
    (tmp_path / "tokenizer.model").write_bytes(model_bytes)
    (tmp_path / "tokenizer_config.json").write_text('{"added_tokens_decoder": {"0": 5}}')
    tokenizer = engine.load(tmp_path)
    assert tokenizer.reading == "tokenizer.model"
    assert "transformers cannot open" in tokenizer.pipeline.notes[-1].message


def test_the_latest_checkpoint_is_found_in_subfolders(trained, tmp_path):
    for step in 900, 1000:
        shutil.copytree(trained, tmp_path / f"global_step_{step}" / "actor" / "huggingface")
    assert engine.load(tmp_path).source == str(tmp_path / "global_step_1000" / "actor" / "huggingface")


def test_different_models_in_subfolders_are_not_guessed_between(trained, tmp_path):
    for name in "llama2", "llama3":
        shutil.copytree(trained, tmp_path / name)
    assert "2 tokenizers: llama2, llama3" in refusal(tmp_path)


def test_files_saved_with_a_prefix_open_like_plain_ones(trained, tmp_path):
    for path in trained.iterdir():
        shutil.copy(path, tmp_path / f"my-v2-{path.name}")
    for name, reading in (
        ("", "transformers"),
        ("my-v2-vocab.json", "transformers"),
        ("my-v2-tokenizer.json",) * 2,
    ):
        tokenizer = engine.load(tmp_path / name)
        assert tokenizer.reading == reading.removeprefix("my-v2-")
        assert engine.load(tokenizer.source, reading="transformers").roles == engine.load(trained).roles


def test_files_with_a_byte_order_mark_open_like_clean_ones(trained, folder):
    for path in folder.iterdir():
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())
    assert engine.load(folder).encode(TEXT).ids.tolist() == engine.load(trained).encode(TEXT).ids.tolist()


def test_a_pasted_path_may_have_quotes_and_spaces(folder):
    assert engine.load(f' "{folder / "tokenizer.json"}"\n').reading == "tokenizer.json"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (LFS_POINTER, "git lfs pull"),
        (b"\n<!DOCTYPE html><title>404</title>", "an HTML page"),
        (b"%PDF-1.7\n", "a PDF document"),
        (b'\x40\0\0\0\0\0\0\0{"__metadata__": {}}', "a file of weights"),
        (b'{"name": "package"}', "JSON of another kind"),
        (b'{"version": "1.0", "truncation": null, "model": {"vo', "not valid JSON"),
    ],
)
def test_a_wrong_file_is_called_what_it_is(folder, content, cause):
    (path := folder / "tokenizer.json").write_bytes(content)
    assert is_tokenizer(path)
    assert cause in refusal(path)
    assert str(path) in refusal(path)


def test_a_damaged_file_in_a_folder_is_named(folder):
    (folder / "tokenizer.json").write_bytes(LFS_POINTER)
    assert "tokenizer.json is a Git LFS pointer" in refusal(folder)


def test_a_dangling_link_is_named(folder):
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer.json").symlink_to(folder / "blob")
    assert "tokenizer.json is a link to a file that is gone" in refusal(folder)
    assert "tokenizer.json is a link to a file that is gone" in refusal(folder / "tokenizer.json")


def test_a_missing_file_is_named(folder):
    for name in "tokenizer.json", "merges.txt":
        (folder / name).unlink()
    assert "merges.txt" in refusal(folder)
    (folder / "vocab.json").unlink()
    assert "configuration but no vocabulary" in refusal(folder)
    (folder / "tokenizer_config.json").rename(folder / "vocab.json")
    assert "vocab.json is only part of a tokenizer" in refusal(folder)


@pytest.mark.parametrize("charset", ["utf-16", "cp1252"])
def test_a_file_that_is_not_utf8_is_named(folder, charset):
    (folder / "tokenizer_config.json").write_text('{"name": "wörld"}', encoding=charset)
    assert "tokenizer_config.json is not UTF-8 at line 1" in refusal(folder)


def test_an_id_of_two_to_the_31_is_refused_before_any_library_counts_up_to_it(folder, forbid_host):
    forbid_host()
    document = json.loads((folder / "tokenizer.json").read_bytes())
    document["model"]["vocab"]["far"] = 2**31
    (folder / "tokenizer.json").write_text(json.dumps(document))
    (folder / "vocab.json").write_text(json.dumps(document["model"]["vocab"]))
    for source in folder, folder / "tokenizer.json":
        assert "tokenizer.json gives 'far' the id 2147483648" in refusal(source)
    (folder / "tokenizer.json").unlink()
    assert "vocab.json gives 'far' the id 2147483648" in refusal(folder)


@pytest.mark.parametrize(
    ("merges", "cause"),
    [
        (b"", "merges.txt is empty"),
        (b"#version: 0.2\rh e\r", "merges.txt end in CR alone"),
        (b"#version: 0.2\nh e\n\n", "Remove any blank lines"),
    ],
)
def test_merges_that_an_editor_has_spoiled_are_named(folder, merges, cause):
    (folder / "tokenizer.json").unlink()
    (folder / "merges.txt").write_bytes(merges)
    assert cause in refusal(folder)


def test_a_corrupt_cache_only_costs_time(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKINSPECT_HOME", str(tmp_path))
    expected = engine.load(trained).encode(TEXT).ids.tolist()
    (record,) = (tmp_path / "cache" / "transformers").iterdir()
    whole = record.read_bytes()
    record.write_bytes(whole[: len(whole) // 2])
    assert engine.load(trained).encode(TEXT).ids.tolist() == expected
    assert record.read_bytes() == whole


@given(place=st.floats(0, 1), junk=st.binary(max_size=6), cut=st.booleans())
@pytest.mark.parametrize("name", ["tokenizer.json", "ranks.tiktoken"])
def test_a_file_damaged_anywhere_opens_or_is_refused(trained, tmp_path_factory, name, place, junk, cut):
    ranks = rank_file((bytes([byte]), byte) for byte in range(256))
    data = (trained / name).read_bytes() if (trained / name).exists() else ranks
    start = int(place * len(data))
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(data[:start] + junk + (b"" if cut else data[start + 1 :]))
    try:
        assert len(engine.load(path).prepared().vocabulary)
    except engine.InspectorError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    "source", ["", " ", "\0", "./gone/x", "/gone", "tokenizer.json", pytest.param("x!" * 2500, id="too long")]
)
def test_a_source_that_leads_nowhere_is_refused(source, hub):
    assert refusal(source)
    assert not hub.requests


def test_texts_are_not_tokenizers(folder, tmp_path):
    (folder / "README.md").write_text("BM is no bitmap, and this is no tokenizer.")
    (folder / "chat.json").write_text(json.dumps([{"role": "user", "content": "Hi"}]))
    (tmp_path / "vocab.txt").write_text("words to learn")
    assert not any(map(is_tokenizer, [folder / "README.md", folder / "chat.json", tmp_path / "vocab.txt"]))
    assert what_it_is((folder / "README.md").read_bytes()) is None
    assert binary_kind(b"<html>") is None
    assert binary_kind(b"\x89PNG\r\n") == "an image"

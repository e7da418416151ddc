"""Finding a model's tokenizer, and refusing what is damaged."""

import json
import struct
import tracemalloc
from contextlib import suppress

import gguf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine import InspectorError
from engine.families.gguf import header_of
from engine.families.gguf.header import read_header
from engine.loading import local_models
from engine.loading.catalogue import catalogue
from tests.gguf_files import byte_level_keys, write_gguf

HUGE = 2**62
STRING, ARRAY, UINT32 = gguf.GGUFValueType.STRING, gguf.GGUFValueType.ARRAY, gguf.GGUFValueType.UINT32
SMALL_KEYS = {
    "tokens": ["<unk>", "<s>", "</s>", "▁", "a", "b", "▁a", "ab"],
    "scores": [0.0, 0.0, 0.0, -1.0, -2.0, -3.0, -4.0, -5.0],
    "token_type": [2, 3, 3, 1, 1, 1, 1, 4],
    "merges": ["▁ a", "a b"],
    "pre": "qwen2",
    "unknown_token_id": 0,
    "add_bos_token": True,
}


def start(tensors=0, keys=1, version=3):
    return b"GGUF" + struct.pack("<IQQ", version, tensors, keys)


def with_value(layout, *values):
    return start() + struct.pack(f"<Q3s{layout}", 3, b"key", *values)


def test_the_header_is_what_the_formats_own_reader_finds(tmp_path):
    path = write_gguf(tmp_path / "model.gguf", byte_level_keys(add_bos_token=True, scores=[0.5, -1.0]))
    with path.open("ab") as file:
        file.write(bytes(32))
    fields = gguf.GGUFReader(path).fields
    expected = {key: field.contents() for key, field in fields.items() if not key.startswith("GGUF.")}
    metadata = read_header(path).metadata.items()
    assert {key: value.tolist() if hasattr(value, "tolist") else value for key, value in metadata} == expected


def test_the_weights_need_not_be_there(tmp_path):
    path = write_gguf(tmp_path / "模型 1.bin", byte_level_keys(), embedding_rows=1_000_000_000)
    tokenizer = engine.load(path)
    assert tokenizer.encode(" hello").ids.tolist() == [tokenizer.vocabulary.id_of("Ġhello")]
    assert header_of(tokenizer.files).embedding_rows == 1_000_000_000


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (start(keys=HUGE), "keys, more than any model has"),
        (start(tensors=HUGE), "tensors, more than any model has"),
        (start() + struct.pack("<Q", HUGE), "cut short"),
        (with_value("IQ", STRING, HUGE), "cut short.*'key'"),
        (with_value("IIQ", ARRAY, UINT32, HUGE), "cut short.*'key'"),
        (with_value("IIQ", ARRAY, STRING, HUGE), "strings, more than any model has"),
        (with_value("IIQ", ARRAY, STRING, 1_000_000), "cut short"),
        (with_value("IIQ", ARRAY, ARRAY, 1), "an array of arrays"),
        (with_value("I", 99), "no known type"),
        (start(1, 0) + struct.pack("<QI", 0, 2**31), "dimensions"),
        (start(version=1), "version 1"),
        (b"GGUF" + struct.pack(">IQQ", 3, 0, 0), "big-endian"),
        (start(keys=0), "without a tokenizer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_header_that_lies_is_refused_by_name(tmp_path, data, cause):
    (path := tmp_path / "model.gguf").write_bytes(data)
    with pytest.raises(InspectorError, match=f"model.gguf.*{cause}"):
        engine.load(path)


def test_a_lie_that_fits_in_a_large_file_takes_no_memory(tmp_path):
    with (path := tmp_path / "model.gguf").open("wb") as file:
        file.write(with_value("IQ", STRING, 200 << 20))
        file.truncate(201 << 20)
    tracemalloc.start()
    with pytest.raises(InspectorError, match="over 128 MiB of metadata"):
        read_header(path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 1 << 20


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": "rwkv"}, "of the kind 'rwkv'"),
        ({"merges": None}, "lacks tokenizer.ggml.merges"),
        ({"token_type": [1, 1]}, "only 2 values"),
        ({"scores": [float("nan")] * 300}, "scores .* is damaged"),
        ({"eos_token_id": "2"}, "wrong type"),
    ],
)
def test_a_faulty_conversion_is_refused_by_name(make_gguf, change, cause):
    with pytest.raises(InspectorError, match=cause):
        make_gguf(byte_level_keys() | change)


def test_a_file_cut_anywhere_is_refused(tmp_path):
    data = write_gguf(path := tmp_path / "model.gguf", SMALL_KEYS, embedding_rows=8).read_bytes()
    for size in range(len(data)):
        path.write_bytes(data[:size])
        with pytest.raises(InspectorError, match="cut short"):
            read_header(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", ["gpt2", "gemma4", "llama", "t5", "bert"])
@settings(max_examples=120)
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), min_size=1, max_size=2))
def test_any_damage_gives_tokens_or_a_message(tmp_path_factory, model, changes):
    path = write_gguf(tmp_path_factory.getbasetemp() / "fuzzed" / "a.gguf", SMALL_KEYS | {"model": model})
    data = bytearray(path.read_bytes())
    for place, noise in changes:
        offset = int(place * len(data))
        data[offset : offset + len(noise)] = noise
    path.write_bytes(data)
    with suppress(InspectorError):
        tokenizer = engine.load(path).prepared()
        encoding = tokenizer.encode("a b</s>ab é")
        assert tokenizer.vocabulary.holds(encoding.ids).all()
        assert isinstance(tokenizer.decode(encoding.ids), str)


def test_any_shard_and_their_folder_lead_to_the_first(tmp_path):
    first = write_gguf(tmp_path / "m-00001-of-00003.gguf", byte_level_keys(), {"split.no": 0})
    second = write_gguf(tmp_path / "m-00002-of-00003.gguf", metadata={"split.no": 1})
    write_gguf(tmp_path / "mmproj-m.gguf", architecture="clip")
    assert {engine.load(source).name for source in (first, second, tmp_path)} == {first.name}
    first.unlink()
    with pytest.raises(InspectorError, match=f"shard 2 of a split model, whose tokenizer is in {first.name}"):
        engine.load(second)


@pytest.mark.parametrize(
    ("architecture", "metadata", "what"),
    [("clip", {}, "multimodal projector"), ("llama", {"general.type": "adapter"}, "an adapter")],
)
def test_a_companion_file_is_called_what_it_is(make_gguf, architecture, metadata, what):
    with pytest.raises(InspectorError, match=f"{what}.*main GGUF"):
        make_gguf(None, metadata, architecture=architecture)


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("OLLAMA_MODELS", raising=False)
    monkeypatch.setattr(local_models, "OLLAMA_SERVICE_STORE", tmp_path / "none")
    return tmp_path


def shelf(name):
    return {listing.name: listing.source for listing in catalogue() if listing.shelf == name}


def write_manifest(store, name, text):
    (path := store / "manifests" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def pull(store, name, digest):
    write_gguf(store / "blobs" / f"sha256-{digest}", byte_level_keys())
    layers = [
        {"mediaType": "application/vnd.ollama.image.projector", "digest": "sha256:00"},
        {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"},
    ]
    write_manifest(store, name, json.dumps({"layers": layers}))


def test_ollamas_models_are_listed_and_open_by_their_names(home, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(home / "elsewhere"))
    pull(home / ".ollama/models", "registry.ollama.ai/library/qwen3/8b", "a1")
    pull(home / "elsewhere", "hf.co/team/model/Q4_K_M", "b2")
    write_manifest(home / "elsewhere", "registry.ollama.ai/library/broken/latest", "{")
    models = shelf("In Ollama")
    assert set(models) == {"qwen3:8b", "hf.co/team/model:Q4_K_M"}
    assert [engine.load(source).name for source in models.values()] == list(models)


def test_lm_studios_models_are_listed_once_each(home):
    for name in "m-00001-of-00002", "m-00002-of-00002", "mmproj-m":
        write_gguf(home / ".lmstudio/models/team/split" / f"{name}.gguf")
    moved = write_gguf(home / "disk/team/moved/m-Q8_0.gguf")
    (home / ".lmstudio/settings.json").write_text(json.dumps({"downloadsFolder": str(home / "disk")}))
    models = shelf("In LM Studio")
    assert list(models) == ["team/split/m-00001-of-00002", "team/moved/m-Q8_0"]
    assert models["team/moved/m-Q8_0"] == str(moved)

import hashlib
import shutil
from threading import Event

import pytest

import engine
from engine.errors import LoginNeeded
from engine.loading import published
from engine.loading.hub import log_in
from engine.loading.hub_address import Address, parse
from resources import table
from tests.hub_server import TOKEN
from tests.material import shared, shared_tokenizer

TEXT = "hello  wörld\n"


def ids(tokenizer):
    return tokenizer.encode(TEXT).ids.tolist()


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("gpt2", Address("gpt2")),
        ("a/b.c@v1.0", Address("a/b.c", "", "v1.0")),
        ("a/b/sub/folder/@refs/pr/1", Address("a/b", "sub/folder", "refs/pr/1")),
        ("https://huggingface.co/a/b?library=x#top", Address("a/b")),
        ("hf.co/a/b/tree/main/my%20folder", Address("a/b", "my folder")),
        ("https://huggingface.co/gpt2/tree/main", Address("gpt2")),
        (
            "https://huggingface.co/a/b/blob/refs%2Fpr%2F2/vocab.json",
            Address("a/b", "vocab.json", "refs/pr/2"),
        ),
        ("https://huggingface.co/a/b/resolve/v2/x.model?download=true", Address("a/b", "x.model", "v2")),
        ("a/b/../c", None),
        ("./a", None),
        ("C:\\models", None),
    ],
)
def test_ids_and_urls_are_understood(source, address):
    assert parse(source) == address


@pytest.mark.parametrize("lists_files", [True, False])
def test_only_tokenizer_files_are_fetched(hub, trained, folder, lists_files):
    for name in "model.safetensors", "README.md", "modeling.py", "generation_config.json":
        (folder / name).write_text("{}")
    hub.add("a/b", folder)
    hub.lists_files = lists_files
    reports = []
    tokenizer = engine.load("a/b", progress=lambda *report: reports.append(report))
    assert ids(tokenizer) == ids(engine.load(trained / "tokenizer.json"))
    assert (tokenizer.name, tokenizer.source, tokenizer.reading) == ("a/b", "a/b", "transformers")
    assert hub.downloaded == {path.name for path in trained.iterdir()} | {"generation_config.json"}
    assert reports[-1] == (size := sum((folder / name).stat().st_size for name in hub.downloaded), size)


def test_the_second_load_needs_no_network_and_no_host(hub, trained, forbid_host):
    hub.add("a/b", trained)
    first = engine.load("a/b")
    hub.requests.clear()
    forbid_host()
    assert ids(engine.load("a/b")) == ids(first)
    assert not hub.requests
    hub.go_offline()
    assert ids(engine.load("a/b", refresh=True)) == ids(first)


def test_a_link_that_dangles_in_the_cache_is_fetched_again(hub, trained):
    hub.add("a/b", trained)
    first = engine.load("a/b")
    (first.files.folder / "tokenizer.json").resolve().unlink()
    assert ids(engine.load("a/b")) == ids(first)


def test_refreshing_fetches_what_has_changed(hub, folder, model_bytes):
    hub.add("a/b", folder)
    assert "tokenizer.model" not in engine.load("a/b/tokenizer.json").readings
    (folder / "tokenizer.model").write_bytes(model_bytes)
    hub.add("a/b", folder)
    assert "tokenizer.model" in engine.load("a/b/tokenizer.json", refresh=True).readings


def test_subfolders_revisions_and_urls_lead_to_the_same_files(hub, trained, tmp_path):
    shutil.copytree(trained, tmp_path / "repository" / "tokenizer")
    hub.add("a/b", tmp_path / "repository", revision="v2")
    for source in "a/b@v2", "a/b/tokenizer@v2", f"{hub.url}/a/b/blob/v2/tokenizer/vocab.json":
        assert engine.load(source).source == "a/b/tokenizer@v2"


def test_what_another_program_cached_opens_offline(hub, trained):
    from huggingface_hub import hf_hub_download

    hub.add("a/b", trained)
    hf_hub_download("a/b", "tokenizer.json")
    hub.go_offline()
    assert ids(engine.load("a/b")) == ids(engine.load(trained / "tokenizer.json"))


@pytest.mark.parametrize("name", ["kimi-k2", "taonet-appended", "chatglm-6b", "indictrans2-en-indic"])
def test_our_own_families_open_by_id_without_their_code(hub, name, tmp_path, forbid_host):
    copy = shutil.copytree(shared(f"tokenizers/{name}"), tmp_path / "repository")
    copy.chmod(0o755)
    for script in "tokenization_kimi.py", "tokenization_chatglm.py":
        (copy / script).write_text("raise SystemExit")
    hub.add(f"owner/{name}", copy)
    forbid_host()
    assert ids(engine.load(f"owner/{name}")) == ids(shared_tokenizer(name))
    assert not any(name.endswith(".py") for name in hub.downloaded)


@pytest.mark.parametrize("lists_files", [True, False])
def test_each_failure_names_its_cause(hub, trained, tmp_path, monkeypatch, lists_files):
    def fails(source, cause):
        with pytest.raises(engine.InspectorError, match=cause):
            engine.load(source)

    hub.lists_files = lists_files
    hub.add("a/b", trained)
    fails("a/typo", "not found on the Hub")
    fails("a/b@v9", "no branch, tag or commit v9")
    fails("a/b/elsewhere", "no tokenizer files|not found on the Hub")
    hub.status = 429
    fails("a/b", "limiting the rate")
    hub.status = 503
    fails("a/b", "error 503")
    hub.go_offline()
    fails("a/b", "cannot be reached")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    fails("a/b", "HF_HUB_OFFLINE")


def test_a_gated_model_opens_after_logging_in(hub, trained):
    hub.add("a/b", trained, gated=True)
    with pytest.raises(LoginNeeded) as caught:
        engine.load("a/b")
    assert caught.value.url == f"{hub.url}/a/b"
    with pytest.raises(engine.InspectorError, match="does not accept"):
        log_in("hf_wrong")
    log_in(f" {TOKEN}\n")
    assert engine.load("a/b").name == "a/b"


def test_a_fetch_that_was_cut_off_never_passes_as_whole(hub, trained, monkeypatch):
    monkeypatch.setattr("huggingface_hub.file_download.time.sleep", lambda _: None)
    hub.add("a/b", trained)
    hub.cut_off = {"tokenizer_config.json"}
    with pytest.raises(engine.InspectorError, match="cut off"):
        engine.load("a/b")
    hub.status = 503
    with pytest.raises(engine.InspectorError, match="error 503"):
        engine.load("a/b")
    hub.status, hub.cut_off = None, set()
    assert engine.load("a/b").reading == "transformers"


def test_a_stalled_download_can_be_cancelled(hub, trained):
    hub.add("a/b", trained)
    hub.stalled, cancel = {"tokenizer.json"}, Event()
    with pytest.raises(engine.Cancelled):
        engine.load("a/b", cancel=cancel, progress=lambda done, _: done and cancel.set())


def test_a_tiktoken_name_is_fetched_once_and_checked(hub, tmp_path, monkeypatch):
    (served := tmp_path / "served").mkdir()
    shutil.copy(shared("tokenizers/openai/cl100k_base.tiktoken"), served / "right")
    (served / "wrong").write_text("<html>")
    hub.add("a/b", served)
    monkeypatch.setenv("TOKINSPECT_HOME", str(tmp_path))
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "tiktoken"))
    known = table("ranks")["known"]["cl100k_base"]
    assert hashlib.sha256((served / "right").read_bytes()).hexdigest() == known["sha256"]

    monkeypatch.setitem(known, "url", f"{hub.url}/a/b/resolve/main/wrong")
    with pytest.raises(engine.InspectorError, match="cannot be downloaded"):
        engine.load("cl100k_base")
    monkeypatch.setitem(known, "url", f"{hub.url}/a/b/resolve/main/right")
    assert ids(engine.load("cl100k_base")) == ids(shared_tokenizer("openai/cl100k_base.tiktoken"))
    hub.go_offline()
    assert engine.load("cl100k_base").source == "cl100k_base"


def test_glm_comes_from_icetks_folder_or_is_downloaded(hub, tmp_path, monkeypatch):
    hub.add("a/b", shared("tokenizers/glm-130b"))
    monkeypatch.setenv("TOKINSPECT_HOME", str(tmp_path))
    monkeypatch.setattr(published, "GLM_URL", f"{hub.url}/a/b/resolve/main/ice_text.model")
    for folder, downloaded in (shared("tokenizers/glm-130b"), set()), (tmp_path, {"ice_text.model"}):
        monkeypatch.setattr(published, "ICETK_FOLDER", str(folder))
        assert ids(engine.load("glm-130b")) == ids(shared_tokenizer("glm-130b"))
        assert hub.downloaded == downloaded

import pytest
from huggingface_hub import constants

from engine.loading import hub_address, published
from engine.loading.catalogue import catalogue, hub_cache, hub_source, icetk, presets


def cache_repository(cache, folder, ref, names):
    commit = "a" * 40
    for path in (
        cache / folder / "refs" / ref,
        *(cache / folder / "snapshots" / commit / name for name in names),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(commit)


def test_the_hub_cache_lists_the_models_that_have_a_tokenizer(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    cache_repository(tmp_path, "models--a--plain", "main", ["tokenizer.json", "vocab.txt"])
    cache_repository(tmp_path, "models--b--nested", "v2", ["tokenizer/spiece.model"])
    cache_repository(tmp_path, "models--c--vision", "main", ["config.json"])
    cache_repository(tmp_path, "datasets--d--words", "main", ["vocab.txt"])
    assert [listing.source for listing in hub_cache()] == ["a/plain", "b/nested/tokenizer@v2"]


def test_the_catalogue_needs_no_hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "none"))
    assert {listing.shelf for listing in catalogue()} == {"Built in", "Popular"}


def test_icetks_own_model_is_offered_where_it_is_there(tmp_path, monkeypatch):
    monkeypatch.setattr(published, "ICETK_FOLDER", str(tmp_path))
    assert not list(icetk())
    (tmp_path / "ice_text.model").touch()
    assert [listing.source for listing in catalogue() if listing.shelf == "From icetk"] == ["glm-130b"]


def test_every_preset_is_a_published_name_or_a_hub_id():
    for listing in presets():
        assert listing.source in published.names() or (
            "/" in listing.source and hub_address.parse(listing.source)
        )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a/b", "a/b/tok@v1"),
        ("https://huggingface.co/a/b/tree/v0", "a/b/tok@v1"),
        ("mistral-v3", "mistral-v3"),
        ("/data/model", "/data/model"),
    ],
)
def test_revision_and_subfolder_apply_to_the_hub_alone(source, expected):
    assert hub_source(source, " v1", "tok/") == expected

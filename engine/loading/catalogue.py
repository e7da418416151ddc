"""The tokenizers that can be offered by name. Listing them uses no network."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePath

import resources
from engine import jobs
from engine.errors import InspectorError, library_errors
from engine.loading import hub_address, layout, local_models, published
from engine.loading.builtins import BUILT_INS


@dataclass(frozen=True)
class Listing:
    source: str
    """What `load` takes."""
    name: str
    shelf: str
    """Where it comes from, as a heading."""
    remark: str = ""

    def matches(self, query: str) -> bool:
        """Whether it has each word of the query, in any order and any letter case."""
        description = f"{self.name} {self.source} {self.remark}".casefold()
        return all(word in description for word in query.casefold().split())


def built_ins() -> Iterator[Listing]:
    for source, built_in in BUILT_INS.items():
        yield Listing(source, built_in.label, "Built in")


def hub_cache() -> Iterator[Listing]:
    """The models in the user's Hugging Face cache that have a tokenizer's files."""
    from huggingface_hub import constants, errors, scan_cache_dir

    with library_errors("The Hugging Face cache cannot be listed"):
        try:
            repositories = scan_cache_dir(constants.HF_HUB_CACHE).repos
        except errors.CacheNotFound:
            return
    sources = set()
    for repository in (each for each in repositories if each.repo_type == "model"):
        for revision in repository.revisions:
            ref = "main" if "main" in revision.refs else min(revision.refs, default=revision.commit_hash)
            for file in revision.files:
                if layout.is_vocabulary(file.file_name):
                    subfolder = file.file_path.parent.relative_to(revision.snapshot_path)
                    place = PurePath(repository.repo_id, subfolder).as_posix()
                    sources.add(place if ref == "main" else f"{place}@{ref}")
    for source in sorted(sources, key=str.casefold):
        yield Listing(source, source, "In your Hugging Face cache")


def ollama() -> Iterator[Listing]:
    return (
        Listing(str(model.path), model.name, "In Ollama", "GGUF") for model in local_models.ollama_models()
    )


def lm_studio() -> Iterator[Listing]:
    models = local_models.lm_studio_models()
    return (Listing(str(model.path), model.name, "In LM Studio", "GGUF") for model in models)


def icetk() -> Iterator[Listing]:
    if published.icetk_folder():
        yield Listing(published.GLM, "GLM-130B", "From icetk", published.ICETK_FOLDER)


def presets() -> Iterator[Listing]:
    for source, (name, remark) in resources.table("presets").items():
        yield Listing(source, name, "Popular", remark)


SHELVES: tuple[Callable[[], Iterable[Listing]], ...] = (
    built_ins,
    hub_cache,
    ollama,
    lm_studio,
    icetk,
    presets,
)


def catalogue() -> list[Listing]:
    listings: list[Listing] = []
    for shelf in SHELVES:
        jobs.checkpoint()
        listings += shelf()
    return listings


def hub_source(source: str, revision: str, subfolder: str) -> str:
    """A Hub id or URL at another revision or in a subfolder. Any other source stays as it is."""
    revision, subfolder = revision.strip(), subfolder.strip(" /")
    # A URL that is not the Hub's is left for `load` to explain.
    with suppress(InspectorError):
        if (revision or subfolder) and "/" in source and (address := hub_address.parse(source)):
            return str(
                replace(address, path=subfolder or address.path, revision=revision or address.revision)
            )
    return source

"""The tokenizers that work with no network: files that mistral-common ships."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from engine.files import Files


@dataclass(frozen=True)
class BuiltIn:
    label: str
    file_name: str


DEFAULT = "mistral-v3"
BUILT_INS = {
    DEFAULT: BuiltIn("Mistral v3", "mistral_instruct_tokenizer_240323.model.v3"),
    "mistral-tekken": BuiltIn("Mistral Tekken", "tekken_240911.json"),
}


def built_in_files(name: str) -> Files:
    # Importing the package only to learn its folder would slow every launch.
    package = find_spec("mistral_common")
    assert package and package.submodule_search_locations
    folder = Path(package.submodule_search_locations[0]) / "data"
    return Files(name, BUILT_INS[name].label, folder, BUILT_INS[name].file_name)

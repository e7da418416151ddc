"""What every package says about the product."""

import platform
import tomllib
from pathlib import Path

from engine.folders import APP
from engine.version import VERSION

__all__ = ["VERSION"]

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
TITLE = "Tokenizer Inspector"
SUMMARY: str = PROJECT["description"]
AUTHORS = f"The {TITLE} contributors"
WINDOW, CONSOLE = APP, "tokinspect"
NOTICES = "THIRD_PARTY_NOTICES.txt"

TEXT_SUFFIXES = ("txt", "md", "csv", "tsv", "json", "jsonl")
TOKENIZER_SUFFIXES = ("model", "spm", "tiktoken", "gguf")
"""With the texts', the files for which a system offers the app under "Open with"."""

Entry = tuple[str, str, str]
"""A line of PyInstaller's tables: the name in the package, the source, and the kind."""


def download_name(system: str) -> str:
    return f"{APP}-{VERSION}-{system}-{platform.machine().replace('AMD64', 'x86_64').lower()}"

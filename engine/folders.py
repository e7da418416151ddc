"""Where the app keeps its own files."""

import os
from pathlib import Path
from typing import Literal

import platformdirs

APP = "tokenizer-inspector"
HOME_VARIABLE = "TOKINSPECT_HOME"


def app_folder(purpose: Literal["cache", "config", "log"]) -> Path:
    """The system's usual place for it, or a folder under `TOKINSPECT_HOME`. It may not exist yet."""
    if home := os.environ.get(HOME_VARIABLE):
        return Path(home) / purpose
    return Path(getattr(platformdirs.PlatformDirs(APP, appauthor=False), f"user_{purpose}_dir"))

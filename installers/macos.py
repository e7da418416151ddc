"""The .dmg, and what the .app tells the system about itself."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from installers.product import (
    AUTHORS,
    TEXT_SUFFIXES,
    TITLE,
    TOKENIZER_SUFFIXES,
    VERSION,
    WINDOW,
    download_name,
)

IDENTIFIER = "org.tokenizer-inspector.app"
OPENS = {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate"}
"""The app is offered for a kind of file, and does not become its default."""
INFO = {
    # PyInstaller would take these from the console program, which shares the bundle.
    "CFBundleExecutable": WINDOW,
    "LSBackgroundOnly": False,
    "NSHighResolutionCapable": True,
    "CFBundleVersion": VERSION,
    "NSHumanReadableCopyright": f"{AUTHORS}, MIT licence",
    "LSApplicationCategoryType": "public.app-category.developer-tools",
    "CFBundleDocumentTypes": [
        {"CFBundleTypeName": "Text", "CFBundleTypeExtensions": list(TEXT_SUFFIXES), **OPENS},
        {"CFBundleTypeName": "Tokenizer", "CFBundleTypeExtensions": list(TOKENIZER_SUFFIXES), **OPENS},
        # The app tells files by content, so its Dock icon takes any file, and a model's folder.
        {
            "CFBundleTypeName": "File or folder",
            "LSItemContentTypes": ["public.data", "public.folder"],
            **OPENS,
        },
    ],
}


def package(dist: Path) -> Iterator[Path]:
    app, image = f"{TITLE}.app", dist / f"{download_name('macos')}.dmg"
    with TemporaryDirectory() as volume:
        # Unlike a plain copy, ditto keeps all that the bundle's signature covers.
        subprocess.run(["ditto", dist / app, Path(volume, app)], check=True)
        Path(volume, "Applications").symlink_to("/Applications")
        options = ["-volname", TITLE, "-srcfolder", volume, "-format", "ULFO", "-ov"]
        subprocess.run(["hdiutil", "create", *options, image], check=True)
    yield image

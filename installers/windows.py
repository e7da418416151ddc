"""The zip, the installer, and the version resource of the executables."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.version import Version

from installers import icons
from installers.product import (
    AUTHORS,
    NOTICES,
    ROOT,
    SUMMARY,
    TEXT_SUFFIXES,
    TITLE,
    TOKENIZER_SUFFIXES,
    VERSION,
    WINDOW,
    download_name,
)

SCRIPT = Path(__file__).with_name("windows.nsi")
FOUR_NUMBERS = (*Version(VERSION).release, 0, 0, 0)[:4]
US_ENGLISH, UNICODE = 0x0409, 0x04B0


def package(dist: Path) -> Iterator[Path]:
    folder, name = dist / WINDOW, download_name("windows")
    shutil.copy(folder / "_internal/resources" / NOTICES, folder)
    yield Path(shutil.make_archive(str(dist / name), "zip", dist, WINDOW))
    installer = dist / f"{name}-setup.exe"
    with TemporaryDirectory() as scratch:
        suffixes = Path(scratch, "suffixes.nsh")
        suffixes.write_text(
            "".join(f"!insertmacro ${{ACTION}} .{each}\n" for each in (*TEXT_SUFFIXES, *TOKENIZER_SUFFIXES))
        )
        defines = {
            "APP": WINDOW,
            "TITLE": TITLE,
            "SUMMARY": SUMMARY,
            "AUTHORS": AUTHORS,
            "VERSION": VERSION,
            "FOUR_NUMBERS": ".".join(map(str, FOUR_NUMBERS)),
            "FOLDER": folder,
            "LICENCE": ROOT / "LICENSE",
            "ICON": icons.write(Path(scratch, "icon.ico")),
            "SUFFIXES": suffixes,
            "OUTPUT": installer,
        }
        options = [f"-D{key}={value}" for key, value in defines.items()]
        subprocess.run(["makensis", "-V2", "-WX", *options, SCRIPT], check=True)
    yield installer


def version_resource(program: str) -> object:
    # This module of PyInstaller imports only on Windows.
    from PyInstaller.utils.win32 import versioninfo as info

    strings = {
        "CompanyName": AUTHORS,
        "FileDescription": TITLE,
        "FileVersion": VERSION,
        "InternalName": program,
        "LegalCopyright": f"{AUTHORS}, MIT licence",
        "OriginalFilename": f"{program}.exe",
        "ProductName": TITLE,
        "ProductVersion": VERSION,
    }
    table = info.StringTable(
        f"{US_ENGLISH:04X}{UNICODE:04X}", [info.StringStruct(*pair) for pair in strings.items()]
    )
    return info.VSVersionInfo(
        info.FixedFileInfo(FOUR_NUMBERS, FOUR_NUMBERS),
        [
            info.StringFileInfo([table]),
            info.VarFileInfo([info.VarStruct("Translation", [US_ENGLISH, UNICODE])]),
        ],
    )

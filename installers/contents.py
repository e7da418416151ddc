"""What PyInstaller cannot see that the app needs, and what it collects that the app does not."""

import sys
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

from engine.loading.builtins import BUILT_INS
from installers import dependencies
from installers.product import ROOT, Entry

WHOLE_PACKAGES = (
    "engine",
    "gui",
    "resources",
    "huggingface_hub",
    "mistral_common",
    "sentencepiece",
    "tiktoken_ext",
    "tokenizers",
    "transformers",
)
"""These import their modules by name, or a tokenizer's own code may import any part of them."""

UNUSED_MODULES = (
    # Models need torch. The tables in `auto` do not.
    "transformers.models.*.modeling_*",
    "transformers.models.*.modular_*",
    "transformers.models.*.convert_*",
    "transformers.cli*",
    "transformers.exporters*",
    "transformers.testing_utils",
    "transformers.trainer",
    "huggingface_hub.cli*",
    "mistral_common.experimental*",
)
USED_MODULES = ("transformers.models.auto.modeling_auto",)
COLLECTION_MODES = {
    # transformers finds its classes by reading their source. Few are ever imported, so it is all they need.
    "transformers.models": "py",
    "transformers.models.auto": "pyz+py",
    # Under the LGPL, users must be able to replace it.
    "pycountry": "py",
}
UNUSED_STANDARD_MODULES = {
    *("antigravity", "this", "test", "idlelib", "ensurepip", "venv", "lib2to3", "distutils", "pydoc_data"),
    *("tkinter", "_tkinter", "turtle", "turtledemo", "curses", "_curses", "_curses_panel", "nis"),
    *("crypt", "_crypt"),
    # These would bring libraries under the GPL.
    *("readline", "dbm", "_dbm", "_gdbm"),
}
UNUSED_LIBRARY_PARTS = (
    "PIL._avif",
    "PIL._imagingft",
    "PIL._imagingtk",
    "PySide6.QtNetwork",
    "PySide6.QtTest",
    "PySide6.QtUiTools",
    "pyqtgraph.examples",
    "pyqtgraph.opengl",
)

UNUSED_FILES = (
    "*.dist-info/sboms/*",
    "*.dist-info/direct_url.json",
    "pycountry/locales/*",
    "PySide6/*translations/*",
    "PySide6/opengl32sw.dll",
    "pyqtgraph/icons/peegee/*",
    # Qt's plugins for what is not a desktop, for OpenGL, and for GTK, which would bring all of GTK.
    "*/plugins/egldeviceintegrations/*",
    "*/plugins/generic/*",
    "*/plugins/xcbglintegrations/*",
    "*/plugins/wayland-graphics-integration-client/*",
    "*/plugins/platforms/*qeglfs*",
    "*/plugins/platforms/*qvkkhrdisplay*",
    "*/plugins/platforms/*qvnc*",
    "*/plugins/platforms/*qlinuxfb*",
    "*/plugins/platforms/*qminimal*",
    "*/plugins/platformthemes/*qgtk3*",
    "*/plugins/*/*qtvirtualkeyboard*",
    "*/plugins/imageformats/*qpdf*",
)

WINDOW_ONLY = (
    "window",
    "gui",
    "PySide6",
    "shiboken6",
    "pyqtgraph",
    "pyi_rth_pyside6",
    "pyi_rth_pyqtgraph_multiprocess",
)
CONSOLE_ONLY = ("console", "transformers", "pygments")
"""Scripts, packages and start-up hooks. The window reaches transformers through the console's `--host`."""


def hidden_imports() -> list[str]:
    # A tokenizer's own code may also import any of the standard library.
    standard = [name for name in sys.stdlib_module_names - UNUSED_STANDARD_MODULES if find_spec(name)]
    return sorted([*standard, *(name for name in _whole_packages() if not _is_unused(name))])


def excluded_modules() -> list[str]:
    unused = filter(_is_unused, _whole_packages())
    return [*dependencies.foreign_packages(), *UNUSED_STANDARD_MODULES, *UNUSED_LIBRARY_PARTS, *unused]


def data_files() -> list[tuple[str, str]]:
    built_ins = [f"data/{built_in.file_name}" for built_in in BUILT_INS.values()]
    return [
        (str(ROOT / "LICENSE"), "."),
        *collect_data_files("resources"),
        # The host's side runs from source, in the user's Python too.
        (str(ROOT / "engine/host/child/*.py"), "engine/host/child"),
        *collect_data_files("mistral_common", includes=built_ins),
        *collect_data_files("mistral_common", excludes=["data"]),
        *(pair for name in dependencies.shipped() for pair in copy_metadata(name)),
    ]


def binaries() -> list[tuple[str, str]]:
    """On Windows a wheel keeps its DLLs in a folder beside the package, and finds them there by name."""
    wheel = dependencies.shipped()["sentencepiece"]
    return [(str(file.locate()), str(file.parent)) for file in wheel.files or () if file.suffix == ".dll"]


def wanted(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if _is_wanted(Path(entry[0]))]


def without(entries: Iterable[Entry], packages: Sequence[str]) -> list[Entry]:
    return [entry for entry in entries if entry[0].partition(".")[0] not in packages]


def _whole_packages() -> Iterable[str]:
    """Found by their files, since many modules of transformers cannot be imported without torch."""
    for package in WHOLE_PACKAGES:
        spec = find_spec(package)
        assert spec and spec.submodule_search_locations, f"{package} is not installed"
        for folder in map(Path, spec.submodule_search_locations):
            for path in folder.rglob("*.py"):
                parts = path.relative_to(folder.parent).with_suffix("").parts
                yield ".".join(parts).removesuffix(".__init__")


def _is_unused(module: str) -> bool:
    return module not in USED_MODULES and any(fnmatch(module, pattern) for pattern in UNUSED_MODULES)


def _is_wanted(path: Path) -> bool:
    # The hook of transformers copies the metadata of all that it could use, which would pass for installed.
    if path.parts[0].endswith(".dist-info") and not dependencies.is_shipped(path.parts[0].partition("-")[0]):
        return False
    return not any(fnmatch(path.as_posix(), pattern) for pattern in UNUSED_FILES)

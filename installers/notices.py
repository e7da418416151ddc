"""The licences of everything in the package, as one text that ships with it and shows in About."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from gui.shell.about import licence_name
from installers import dependencies
from installers.product import NOTICES, ROOT, TITLE, Entry

TEXTS = Path(__file__).parent / "licences"
LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING|COPYRIGHT|NOTICE)(?!.*\.pyc?$)", re.IGNORECASE)
RULE = "=" * 78
QT = """\
Qt, PySide6 and shiboken6 are copyright The Qt Company Ltd. and other contributors, and are used unchanged
under the GNU Lesser General Public License 3, whose text is below. They are separate shared libraries in
the folders PySide6 and shiboken6, which you may replace with your own builds.
Their source: https://download.qt.io/official_releases/qt/ and
https://download.qt.io/official_releases/QtForPython/
The third-party code within Qt, and ICU: https://doc.qt.io/qt-6/licenses-used-in-qt.html"""
BOOTLOADER = "PyInstaller's bootloader: GPL-2.0-or-later, with an exception for the programs that it starts"
APACHE = "Under the Apache License 2.0, whose text is below."
WITHOUT_A_FILE = {"pyside6-essentials": QT, "shiboken6": QT, "sentencepiece": APACHE, "tokenizers": APACHE}
"""What to say for a wheel that has no licence file. Any other such wheel stops the build."""

Section = tuple[str, str]


def write(entries: Sequence[Entry], folder: Path) -> Entry:
    """Returns the file as one more of PyInstaller's entries."""
    binaries = [source for _, source, kind in entries if kind == "BINARY"]
    (folder / NOTICES).write_text(text(binaries), encoding="utf-8")
    return f"resources/{NOTICES}", str(folder / NOTICES), "DATA"


def text(binaries: Sequence[str]) -> str:
    sections = [
        (f"Python {sys.version.split()[0]}", _python_licence()),
        *(_wheel(name, wheel) for name, wheel in sorted(dependencies.shipped().items())),
        (BOOTLOADER, _wheel("pyinstaller", metadata.distribution("pyinstaller"))[1]),
        *_debian_libraries(binaries),
        *((f"The text of {path.stem}", _read(path)) for path in sorted(TEXTS.iterdir())),
    ]
    head = f"{TITLE}\n\n{_read(ROOT / 'LICENSE')}\n\nThis package also holds:\n"
    index = "".join(f"\n  {title}" for title, _ in sections)
    return head + index + "".join(f"\n\n{RULE}\n{title}\n{RULE}\n\n{body}" for title, body in sections) + "\n"


def _wheel(name: str, wheel: metadata.Distribution) -> Section:
    files = [
        file for file in wheel.files or () if LICENCE_FILE.match(file.name) or "licenses" in file.parts[1:2]
    ]
    body = "\n\n".join(dict.fromkeys(_read(Path(str(file.locate()))) for file in files))
    if not (body := "\n\n".join(filter(None, (WITHOUT_A_FILE.get(name), body)))):
        raise SystemExit(f"{name} has no licence file. Add its terms to WITHOUT_A_FILE in {__file__}.")
    return f"{wheel.name} {wheel.version}: {licence_name(wheel)}", body


def _python_licence() -> str:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return _read(next(path for folder in folders for path in folder.glob("LICENSE*.txt")))


def _debian_libraries(binaries: Sequence[str]) -> Iterator[Section]:
    """On Linux the build takes some libraries from its own system."""
    patterns = [f"*/{Path(path).name}" for path in binaries if path.startswith(("/lib", "/usr/lib"))]
    if patterns and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
        for package in sorted(set(re.findall(r"^(lib[\w.+-]+)(?::\w+)?: ", owners, re.MULTILINE))):
            yield package, _read(Path("/usr/share/doc", package, "copyright"))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip("\n")

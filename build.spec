"""PyInstaller's recipe for every system: the window and the console program, sharing one folder."""

import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)

from installers import contents, icons, macos, notices, shared_libraries, windows
from installers.product import CONSOLE, ROOT, TITLE, VERSION, WINDOW

work, scripts = Path(workpath), ROOT / "installers" / "scripts"
analysis = Analysis(
    [scripts / "window.py", scripts / "console.py"],
    runtime_hooks=[str(scripts / "environment.py")],
    pathex=[ROOT],
    datas=contents.data_files(),
    binaries=contents.binaries(),
    hiddenimports=contents.hidden_imports(),
    excludes=contents.excluded_modules(),
    module_collection_mode=contents.COLLECTION_MODES,
)
files = contents.wanted([*analysis.binaries, *analysis.datas])
if sys.platform == "linux":
    files = shared_libraries.stripped(shared_libraries.needed(files), work / "stripped")
files.append(notices.write(files, work))


def executable(name, foreign, *, console):
    """Each holds its own Python modules, so it leaves out those that only the other runs."""
    return EXE(
        PYZ(contents.without(analysis.pure, foreign)),
        contents.without(analysis.scripts, foreign),
        exclude_binaries=True,
        name=name,
        console=console,
        upx=False,
        icon=icons.write(work / "icon.ico") if sys.platform == "win32" else None,
        version=windows.version_resource(name) if sys.platform == "win32" else None,
    )


folder = COLLECT(
    executable(WINDOW, contents.CONSOLE_ONLY, console=False),
    executable(CONSOLE, contents.WINDOW_ONLY, console=True),
    files,
    name=WINDOW,
    upx=False,
)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{TITLE}.app",
        icon=icons.write(work / "icon.icns"),
        bundle_identifier=macos.IDENTIFIER,
        version=VERSION,
        info_plist=macos.INFO,
    )

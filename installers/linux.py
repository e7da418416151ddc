"""The archive and the .deb."""

import platform
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from installers import icons
from installers.product import AUTHORS, CONSOLE, NOTICES, SUMMARY, TITLE, VERSION, WINDOW, download_name
from installers.shared_libraries import FROM_SYSTEM

DESKTOP_FILES = Path(__file__).parent / "desktop"
HOME = Path("opt", WINDOW)
DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
XZ_LEVEL = 3
"""Higher levels take several times as long, for a few megabytes."""
FONTS = "fonts-noto-core, fonts-noto-cjk, fonts-noto-color-emoji"


def package(dist: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=dist) as scratch:
        root = Path(scratch)
        shutil.copytree(dist / WINDOW, root / HOME, symlinks=True)
        shutil.copy(root / HOME / "_internal/resources" / NOTICES, root / HOME)
        add_desktop_files(root)
        subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
        yield _archive(root, dist / f"{download_name('linux')}.tar.xz")
        yield _deb(root, dist / f"{download_name('linux')}.deb")


def add_desktop_files(root: Path) -> None:
    share = root / "usr/share"
    copies = {
        DESKTOP_FILES / "entry.desktop": share / f"applications/{WINDOW}.desktop",
        DESKTOP_FILES / "mime-types.xml": share / f"mime/packages/{WINDOW}.xml",
        icons.SOURCE: share / f"icons/hicolor/scalable/apps/{WINDOW}.svg",
    }
    for source, target in copies.items():
        target.parent.mkdir(parents=True)
        shutil.copy(source, target)
    icons.write(share / f"icons/hicolor/256x256/apps/{WINDOW}.png", 256)
    links = {
        root / "usr/bin" / WINDOW: WINDOW,
        root / "usr/bin" / CONSOLE: CONSOLE,
        share / f"doc/{WINDOW}/copyright": NOTICES,
    }
    for link, name in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to("/" / HOME / name)


def unpacked_bytes(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())


def _archive(root: Path, path: Path) -> Path:
    options = ["--owner=0", "--group=0", "--sort=name", f"--use-compress-program=xz -T0 -{XZ_LEVEL}"]
    subprocess.run(["tar", *options, "-cf", path, "-C", root / HOME.parent, WINDOW], check=True)
    return path


def _deb(root: Path, path: Path) -> Path:
    # The libraries that the build took from its system run on nothing older than that system.
    glibc = platform.libc_ver()[1]
    control = {
        "Package": WINDOW,
        "Version": VERSION,
        "Architecture": DEBIAN_ARCHITECTURES[platform.machine()],
        "Maintainer": AUTHORS,
        "Installed-Size": unpacked_bytes(root) // 1024,
        "Depends": ", ".join([f"libc6 (>= {glibc})", *sorted(set(FROM_SYSTEM.values())), "xkb-data"]),
        "Recommends": f"ca-certificates, {FONTS}",
        "Section": "science",
        "Priority": "optional",
        "Description": f"{SUMMARY}\n {TITLE} aligns each token of a text with its id, in a window\n"
        f" and on the command line ({CONSOLE}). It needs no Python.",
    }
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN").chmod(0o755)
    (root / "DEBIAN/control").write_text("".join(f"{key}: {value}\n" for key, value in control.items()))
    subprocess.run(
        ["dpkg-deb", "--root-owner-group", "-Zxz", f"-z{XZ_LEVEL}", "--build", root, path], check=True
    )
    return path

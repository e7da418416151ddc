"""Which shared libraries the Linux package brings, and which it takes from the system."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from installers.product import Entry

FROM_SYSTEM = {
    "libcrypto.so.3": "libssl3",
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libgcc_s.so.1": "libgcc-s1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libssl.so.3": "libssl3",
    "libstdc++.so.6": "libstdc++6",
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb.so.1": "libxcb1",
    "libz.so.1": "zlib1g",
}
"""Each with its Debian package. Every desktop has them, matched to its drivers, settings and certificates."""
GLIBC = re.compile(r"ld-linux.*|lib(c|dl|m|pthread|resolv|rt|util)\.so\.\d+")


def needed(entries: Sequence[Entry]) -> list[Entry]:
    """Less the libraries that nothing links to, now that some of Qt's plugins are gone."""
    binaries = {Path(name).name: source for name, source, kind in entries if kind in ("BINARY", "EXTENSION")}
    # Python opens its extensions and Qt its plugins by path. Anything else is there because it is linked.
    pending = [
        Path(name).name
        for name, _, kind in entries
        if kind == "EXTENSION" or (kind == "BINARY" and ("/plugins/" in name or name.startswith("libpython")))
    ]
    linked = set(pending)
    while pending:
        user = pending.pop()
        for library in _links(binaries[user]) - linked - FROM_SYSTEM.keys():
            if library in binaries:
                linked.add(library)
                pending.append(library)
            elif not GLIBC.fullmatch(library):
                raise SystemExit(f"{user} needs {library}. Install it, so that the package can bring it.")
    return [entry for entry in entries if entry[2] == "DATA" or Path(entry[0]).name in linked]


def stripped(entries: Sequence[Entry], folder: Path) -> list[Entry]:
    """Without the symbols of Python and its extensions, which can outweigh their code."""
    result = []
    for name, source, kind in entries:
        # strip corrupts a file that was patched to find the libraries in its wheel.
        if (kind == "EXTENSION" or name.startswith("libpython")) and ".libs" not in _headers(source):
            (copy := folder / name).parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
            source = str(copy)
        result.append((name, source, kind))
    return result


def _links(binary: str) -> set[str]:
    return set(re.findall(r"^\s+NEEDED\s+(\S+)$", _headers(binary), re.MULTILINE))


def _headers(binary: str) -> str:
    return subprocess.check_output(["objdump", "--private-headers", binary], text=True)

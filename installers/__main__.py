"""Builds the app, and then this system's packages, in dist/."""

import argparse
import subprocess
import sys

from installers import linux, macos, windows
from installers.product import ROOT

PACKAGERS = {"linux": linux.package, "win32": windows.package, "darwin": macos.package}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m installers", description=__doc__)
    parser.add_argument("--no-build", action="store_true", help="package the app that is already in dist/")
    parser.add_argument(
        "--system", choices=PACKAGERS, default=sys.platform, help="with --no-build: where that app was built"
    )
    arguments = parser.parse_args()
    try:
        if not arguments.no_build:
            build = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "build.spec"]
            subprocess.run(build, cwd=ROOT, check=True)
        for path in PACKAGERS[arguments.system](ROOT / "dist"):
            print(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1e6:.0f} MB")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\ndocs/packaging.md lists the tools that each system needs.")


main()

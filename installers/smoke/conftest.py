import sys
from pathlib import Path

import pytest

from installers.product import ROOT, TITLE, WINDOW
from installers.smoke.built import App
from tests.conftest import app_home, pytest_runtest_makereport  # noqa: F401

BUILT = ROOT / "dist" / (f"{TITLE}.app/Contents/MacOS" if sys.platform == "darwin" else WINDOW)
collect_ignore = [] if sys.platform == "linux" else ["test_linux.py", "test_desktop.py"]


def pytest_addoption(parser):
    parser.addoption("--app", type=Path, default=BUILT, help="the folder that holds the two programs")


@pytest.fixture(scope="session")
def folder(pytestconfig):
    folder = pytestconfig.getoption("app").resolve()
    assert folder.is_dir(), f"{folder} is missing. Run `pyinstaller build.spec` first."
    return folder


@pytest.fixture
def app(folder, tmp_path):
    (home := tmp_path / "a user's 家").mkdir()
    return App(folder, home)

import os

import pytest
from hypothesis import settings

import engine

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI provides everything, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("TOKINSPECT_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped where nothing may be: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def app_home(tmp_path_factory):
    """Keeps the caches, settings and logs of a test run away from the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKINSPECT_HOME", str(home := tmp_path_factory.mktemp("app-home")))
        yield home


@pytest.fixture(scope="session")
def mistral():
    return engine.load("mistral-v3")


@pytest.fixture(scope="session")
def model_bytes(mistral):
    """The SentencePiece model of `mistral`."""
    return mistral.files.read(mistral.files.chosen)

"""The app runs when pip has installed it, away from the checkout.

Each environment borrows this one's libraries, so nothing is downloaded.
"""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}", cwd=ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_installed_app_runs(source, tmp_path, mistral, monkeypatch):
    monkeypatch.setenv("TOKINSPECT_HOME", str(tmp_path / "home"))
    venv.create(prefix := tmp_path / "environment")
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    # A folder that is named this way lends its packages, but not its link to the checkout.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, window, console = (
        Path(paths["scripts"], name) for name in ("python", "tokenizer-inspector", "tokinspect")
    )
    run(python, "-m", "pip", "install", "--ignore-installed", *OFFLINE, source(tmp_path), cwd=tmp_path)

    origins = run(python, "-c", "import engine, gui, resources as r; print(engine, gui, r)", cwd=tmp_path)
    assert origins.count("environment") == 3
    (tmp_path / "a.txt").write_text("Hello")
    assert run(window, "--self-test", "a.txt", cwd=tmp_path) == f"{len(mistral.encode('Hello'))} tokens\n"
    assert "<html" in run(console, "encode", "a.txt", "--format=html", cwd=tmp_path)
    # ByT5 runs in the host. Its ids are the bytes plus 3, and then its end token.
    (tmp_path / "byt5").mkdir()
    (tmp_path / "byt5/tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')
    ids = json.loads(run(console, "encode", "a.txt", "-t", "byt5", cwd=tmp_path))
    assert ids == [*(byte + 3 for byte in b"Hello"), 1]

import ast
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Timer

import psutil
import pytest

from engine import Cancelled, jobs
from engine.host import Host, HostFailed, JobFailed, process

PROBE = """
import os, sys, time

def echo(value):
    print("noise" * 50_000)
    os.write(1, b'{"answer": "forged"}\\n')
    return value

def fail(): raise KeyError("no such thing")
def leave(): sys.exit(3)
def prompt(): return input()
def sleep(seconds): time.sleep(seconds)
def torch(): import torch

def die():
    print("out of memory", flush=True)
    os._exit(9)
"""


@pytest.fixture
def child(tmp_path, monkeypatch):
    """The real child, with a module of jobs that misbehave."""
    copy = shutil.copy(process.CHILD, tmp_path / "__main__.py")
    (tmp_path / "probe.py").write_text(PROBE)
    monkeypatch.setattr(process, "CHILD", copy)
    return copy


@pytest.fixture
def host(child):
    with Host() as host:
        yield host


def test_answers_survive_whatever_a_job_prints(host):
    value = {"text": "line\nbreak \u2028 你好 \0", "ids": list(range(50_000))}
    assert host.ask("probe.echo", value=value) == value


@pytest.mark.parametrize(
    ("job", "kind"),
    [("fail", "KeyError"), ("leave", "SystemExit"), ("prompt", "EOFError"), ("torch", "ModuleNotFoundError")],
)
def test_a_failing_job_is_reported_and_the_process_goes_on(host, job, kind):
    with pytest.raises(JobFailed) as caught:
        host.ask(f"probe.{job}")
    pid = host.pid
    assert (caught.value.kind, host.ask("probe.echo", value=1), host.pid) == (kind, 1, pid)


def test_a_host_that_was_killed_starts_again(host):
    host.ask("probe.echo", value=1)
    psutil.Process(first := host.pid).kill()
    assert host.ask("probe.echo", value=2) == 2
    assert host.pid != first


def test_a_job_that_kills_its_host_is_reported_with_its_last_words(host):
    with pytest.raises(HostFailed, match=r"status 9 .* out of memory"):
        host.ask("probe.die")
    assert host.ask("probe.echo", value=1) == 1


def test_a_job_past_its_time_limit_is_stopped(host):
    host.ask("probe.echo", value=1)
    pid = host.pid
    with pytest.raises(HostFailed, match=r"no answer in 0\.1 seconds"):
        host.ask("probe.sleep", time_limit=0.1, seconds=60)
    assert not psutil.pid_exists(pid)


def test_cancel_kills_the_process(host):
    host.ask("probe.echo", value=1)
    pid, cancel = host.pid, Event()
    Timer(0.05, cancel.set).start()
    with pytest.raises(Cancelled), jobs.job(cancel=cancel):
        host.ask("probe.sleep", seconds=60)
    assert not psutil.pid_exists(pid)


def test_threads_get_their_own_answers(host):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: host.ask("probe.echo", value=n), range(12))) == list(range(12))


def test_an_interpreter_that_is_not_there_is_named(tmp_path):
    with pytest.raises(HostFailed, match="python9 cannot be started"):
        Host(tmp_path / "python9").ask("probe.echo", value=1)


def test_a_busy_host_does_not_outlive_an_app_that_is_killed(child):
    script = (
        "import sys; from engine.host import Host, process; process.CHILD = sys.argv[1]; host = Host(); "
        "host.ask('probe.echo', value=1); print(host.pid, flush=True); host.ask('probe.sleep', seconds=60)"
    )
    with subprocess.Popen([sys.executable, "-c", script, child], stdout=subprocess.PIPE) as app:
        orphan = psutil.Process(int(app.stdout.readline()))
        app.kill()
    deadline = time.monotonic() + 30
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if orphan.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(orphan.pid)
            time.sleep(0.01)


@pytest.mark.parametrize("path", sorted(process.CHILD.parent.glob("*.py")), ids=lambda path: path.name)
def test_the_child_is_python_39_and_knows_nothing_of_the_app(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes(), feature_version=(3, 9))))
    imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    assert not {name.split(".")[0] for name in imported} & {"engine", "gui", "resources"}

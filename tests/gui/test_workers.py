from threading import Event

import pytest

from engine import InspectorError, jobs
from gui.workers import Workers


@pytest.fixture
def workers():
    yield (workers := Workers())
    workers.shut_down()


def until_cancelled():
    while not Event().wait(0.001):
        jobs.report(1, 2)


def test_the_newest_request_wins(workers, qtbot):
    results = []
    workers.run("lane", until_cancelled, results.append)
    for number in range(1000):
        workers.run("lane", lambda number=number: number, results.append)
    qtbot.waitUntil(lambda: not workers.running)
    assert results == [999]


def test_one_lane_does_not_wait_for_another(workers, qtbot):
    results = []
    workers.run("download", until_cancelled, results.append, cancelled=lambda: results.append("cancelled"))
    workers.run("typing", lambda: "typed", results.append)
    qtbot.waitUntil(lambda: results == ["typed"] and workers.running[0].progress == (1, 2))
    workers.cancel("download")
    assert results == ["typed", "cancelled"]


def test_an_error_is_signalled_and_a_bug_is_raised_in_the_windows_thread(workers, qtbot):
    def refuse():
        raise InspectorError("No.")

    with qtbot.waitSignal(workers.failed) as failure:
        workers.run("lane", refuse, print)
    assert str(failure.args[0]) == "No."
    with qtbot.captureExceptions() as bugs:
        workers.run("lane", lambda: 1 / 0, print)
        qtbot.waitUntil(lambda: not workers.running)
    assert [kind for kind, *_ in bugs] == [ZeroDivisionError]


def test_nothing_starts_after_shutting_down(workers):
    workers.run("lane", until_cancelled, print)
    workers.shut_down()
    workers.run("other", until_cancelled, print)
    assert not workers.running

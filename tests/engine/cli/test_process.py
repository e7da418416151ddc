"""What needs a process of its own: its streams, and its end."""

import os
import signal
import subprocess
import sys

import pytest

from tests.specimens import specimen

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and descriptors")
COMMAND = [sys.executable, "-m", "engine.cli"]
STUCK_IN_A_LIBRARY = """
import signal, sys, threading
from engine.cli import main
from engine.libraries.sentencepiece import SentencePieceModel

def stick(*_):
    print("stuck", flush=True)
    threading.Event().wait()

signal.signal(signal.SIGINT, signal.default_int_handler)
SentencePieceModel.encode_batch = stick
sys.exit(main())
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_does_not_wait_for_a_call_that_cannot_be_interrupted(tmp_path, number):
    (path := tmp_path / "long.txt").write_text("a word " * 10_000)
    source = specimen("sentencepiece-unigram").tokenizer.source
    command = [sys.executable, "-c", STUCK_IN_A_LIBRARY, "encode", path, "-t", source]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(number)
            assert process.wait(30) == 128 + number
            assert process.stderr.read() == b""
        finally:
            process.kill()


@pytest.mark.parametrize("closed", [0, 1, 2], ids=["stdin", "stdout", "stderr"])
def test_a_closed_stream_is_an_empty_one(closed):
    done = subprocess.run(
        [*COMMAND, "encode"], input=b"", capture_output=True, preexec_fn=lambda: os.close(closed)
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"" if closed == 1 else b"[1]\n", b"")


def test_bad_input_keeps_its_status_when_nobody_reads_the_message(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as unread:
        assert subprocess.run([*COMMAND, "encode", tmp_path / "gone"], stderr=unread).returncode == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["count", __file__, "--context", "9" * 30],
        ["compare", "--text", "a", "-t", "mistral-v3", "-t", "mistral-v3", "--limit", "9" * 30],
    ],
)
def test_a_number_too_large_for_any_array_is_bad_input(arguments):
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert done.returncode == 2
    assert arguments[-2] in done.stderr

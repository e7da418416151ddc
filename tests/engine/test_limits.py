"""Past each limit of docs/limits.md, the refusal names it, within a cap on memory and on CPU time."""

import gzip
import json
import os
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
MEMORY_BYTES = 1 << 30
CPU_SECONDS = 15
CAPPED = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_BYTES}, {MEMORY_BYTES}))
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
from engine.cli import main
sys.exit(main())
"""
CHAT = b'[{"role": "user", "content": "Hi"}]'
MEGABYTE = 1 << 20


def huge(head):
    """20 GB that take no room on the disk."""

    def write(path):
        path.write_bytes(head)
        os.truncate(path, 20 * 10**9)

    return write


def holding(make):
    return lambda path: path.write_bytes(make())


def packed_ids(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("input_ids.npy", bytes(251_000_000))


def gguf_header(tensors, keys, rest=b""):
    return huge(b"GGUF" + struct.pack("<IQQ", 3, tensors, keys) + rest)


def gguf_strings(count):
    return gguf_header(0, 1, struct.pack("<Q21sIIQ", 21, b"tokenizer.ggml.tokens", 9, 8, count))


def tokenizer_json(token_id):
    model = {"type": "BPE", "vocab": {"a": token_id}, "merges": []}
    return json.dumps({"version": "1.0", "added_tokens": [], "model": model}).encode()


CASES = {
    "text": ("encode a.txt", huge(b"word " * 1000), "over 250 MB"),
    "tokenizer": ("vocab -t tokenizer.json", huge(b"{"), "over 256 MiB"),
    "tokenizer's nesting": (
        "vocab -t tokenizer.json",
        holding(lambda: b'{"a":' * 10**6),
        "nested too deeply",
    ),
    "id": ("vocab -t tokenizer.json", holding(lambda: tokenizer_json(2**31)), "4,000,000"),
    "rank": ("vocab -t a.tiktoken", holding(lambda: b"YQ== 0\nYg== 1\nYw== 2147483648\n"), "4,000,000"),
    "GGUF's keys": ("vocab -t a.gguf", gguf_header(0, 10**8), "keys, more than any"),
    "GGUF's tensors": ("vocab -t a.gguf", gguf_header(10**8, 0), "tensors, more than any"),
    "GGUF's strings": ("vocab -t a.gguf", gguf_strings(10**9), "strings, more than any"),
    "file of ids": ("decode a.txt", huge(b"1 2 3"), "over 250 MB"),
    "packed ids": ("decode a.npz", packed_ids, "over 250 MB"),
    "brackets": ("decode a.txt", holding(lambda: b"[" * 3_000_000), "over 2,000,000 brackets"),
    "chat file": ("chat a.json", huge(b"["), "over 250 MB"),
    "chat line": ("chat a.jsonl --record 2", huge(CHAT + b"\n" + CHAT), "over 64 MiB"),
    "messages": ("chat a.json", holding(lambda: b"[%b]" % b",".join([CHAT[1:-1]] * 10**5)), "10,000"),
    "chat's nesting": ("chat a.json", holding(lambda: b"[" * 10**6), "64 levels"),
    "template": ("chat chat.json --template a.jinja", holding(lambda: b"a" * 10**7), "1,000,000 characters"),
    "template's memory": (
        "chat chat.json --template a.jinja",
        holding(lambda: b"{{'a' * 10**10}}"),
        "memory",
    ),
    "record": ("count a.jsonl.gz", holding(lambda: gzip.compress(b"a" * MEGABYTE) * 1100), "over 32 MB"),
    "record's nesting": ("count a.jsonl", holding(lambda: b'{"a":' * 10**6), "recursion limit"),
    "columns": ("count a.csv", holding(lambda: (b"a," * 10**6 + b"\n") * 40), "100,000 columns"),
    "page": ("encode -f html a.txt", holding(lambda: b"1" * 2_000_001), "2,000,000 tokens"),
    "memory": ("encode a.txt", holding(lambda: b"1" * 249_000_000), "not enough memory"),
}


def run_capped(arguments, folder):
    (folder / "chat.json").write_bytes(CHAT)
    # Each of OpenBLAS's threads reserves a buffer, which would make the cap depend on the machine.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(("command", "write", "limit"), CASES.values(), ids=CASES)
def test_past_a_limit_the_refusal_is_quick_and_takes_little_memory(tmp_path, command, write, limit):
    arguments = command.split()
    write(path := tmp_path / next(name for name in reversed(arguments) if Path(name).suffix))
    done = run_capped(arguments, tmp_path)
    path.unlink()
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert limit in done.stderr


def test_a_regular_expression_that_would_compile_for_ever_is_refused(tmp_path):
    assert "repeats too often" in run_capped(["vocab", "--regex", "((a{999}){999}){999}"], tmp_path).stderr

import io
import json
import os
import platform
import signal
import subprocess
import sys

import numpy as np
import pytest

import engine
from engine.cli import main

COMMAND = [sys.executable, "-m", "engine.cli"]


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a command in this process, and gives its status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", terminal=None):
        streams = [io.TextIOWrapper(io.BytesIO(data), terminal or "utf-8") for data in (stdin, b"", b"")]
        with monkeypatch.context() as patch:
            for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
                stream.isatty = lambda: bool(terminal)
                patch.setattr(sys, name, stream)
            status = main(list(map(str, arguments)))
        for stream in streams[1:]:
            stream.flush()
        return status, streams[1].buffer.getvalue(), streams[2].buffer.getvalue().decode()

    return run


def test_the_version(run):
    assert run("--version") == (0, f"tokinspect {engine.__version__}\n".encode(), "")


def test_the_help_lists_the_commands(run):
    status, out, _ = run("--help")
    assert status == 0
    assert all(name in out for name in (b"encode", b"decode", b"vocab", b"save"))


def test_a_text_comes_from_an_option_a_file_or_a_pipe(run, tmp_path, reference):
    text = "naïve\r\n"
    (tmp_path / "in.txt").write_bytes(text.encode("utf-16"))
    expected = 0, f"{[1, *reference.encode(text)]}\n".encode(), ""
    assert run("encode", "--text", text) == expected
    assert run("encode", "in.txt", "--format", "ids") == expected
    assert run("encode", "-", stdin=text.encode("utf-8-sig")) == expected
    assert run("encode", "--encoding", "cp1252", stdin=text.encode("cp1252")) == expected


def test_options_are_set(run, reference):
    _, out, _ = run("encode", "--text", "[INST]Hi", "--set", "add_special=no", "--set", "parse_special=on")
    assert json.loads(out) == [reference["[INST]"], *reference.encode("Hi")]


def test_notes_and_caveats_go_to_standard_error(run):
    status, out, err = run("encode", stdin="[INST] Déjà vu, très naïve".encode("cp1252"))
    assert (status, type(json.loads(out))) == (0, list)
    assert "not valid UTF-8" in err
    assert "--encoding" in err
    assert "--set parse_special=true" in err


def test_the_output_files_ending_picks_the_format_and_force_overwrites(run, tmp_path, reference):
    assert run("encode", "--text", "a", "-o", "out.npy") == (0, b"", "")
    status, _, err = run("encode", "--text", "b", "-o", "out.npy")
    assert (status, "--force" in err) == (2, True)
    assert np.load(tmp_path / "out.npy").tolist() == [1, *reference.encode("a")]
    assert run("encode", "--text", "b", "-o", "out.npy", "--force")[0] == 0
    assert np.load(tmp_path / "out.npy").tolist() == [1, *reference.encode("b")]


def test_not_even_force_replaces_an_input(run, tmp_path):
    (tmp_path / "in.txt").write_text("Hello")
    model = run("save", "-o", "saved")[1].decode().strip()
    before = (tmp_path / model).read_bytes()
    assert run("encode", "in.txt", "-o", "in.txt", "--force")[0] == 2
    assert run("vocab", "-t", model, "-o", model, "--force")[0] == 2
    assert ((tmp_path / "in.txt").read_text(), (tmp_path / model).read_bytes()) == ("Hello", before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["encode", "missing.txt"], "missing.txt cannot be read"),
        (["encode", "a.txt", "--text", "a"], "not both"),
        (["encode", "--text", "a\udcff"], "lone surrogate"),
        (["encode", "--text", "a", "--set", "colour=red"], "add_special, parse_special"),
        (["encode", "--text", "a", "--set", "self=1"], "no option 'self'"),
        (["encode", "--text", "a", "--set", "add_special"], "NAME=VALUE"),
        (["encode", "--text", "a", "-t", "https://["], "is not a web address"),
        (["encode", "--text", "a", "--format", "xml"], "color, ids, json"),
        (["encode", "--text", "a", "-t", "./\x1b[2J"], r"\x1b[2J"),
        (["encode", "--text", "a", "--reading", "other"], "no reading"),
        (["encode", "--encoding", "klingon"], "klingon"),
        (["encode", "--nonsense"], "--nonsense"),
        (["decode", "--ids", "1 2.5"], "is not a whole number"),
        (["decode", "--ids", "1, 2, ..., 9"], "cut short"),
        (["vocab", "--regex", "("], "not valid"),
        (["vocab", "--search", "a", "--ids", "1"], "only one"),
        (["save"], "--output"),
        (["save", "-o", "out", "--prefix", "../up"], "cannot be a prefix"),
        (["save", "-o", "out", "--add", "new"], "cannot be added"),
    ],
)
def test_bad_input_is_status_2_with_a_message(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (2, b"")
    assert message in err


@pytest.mark.parametrize("spelling", ["{}, {}", "[{},{}]\n", "{}\r\n{}\r\n", "({} {})"])
def test_decode_takes_plain_lists(run, reference, spelling):
    listing = spelling.format(*reference.encode("Hello world"))
    assert run("decode", "--ids", listing) == run("decode", stdin=listing.encode()) == (0, b"Hello world", "")


def test_decode_is_exact_in_a_pipe_and_harmless_in_a_terminal(run, reference):
    ids = str(reference.encode(text := "a\x1b[2J\r\n你"))
    assert run("decode", "--ids", ids)[1] == text.encode()
    assert json.loads(run("decode", "--ids", ids, "--format", "json")[1])["text"] == text
    assert run("decode", "--ids", ids, terminal="ascii")[1].splitlines() == [rb"a\x1b[2J\r", rb"\u4f60"]
    assert run("decode", "--ids", "[]") == (0, b"", "")


def test_decode_marks_what_is_no_token_in_place(run, reference):
    hello, world = reference.encode("Hello world")
    ids = f"tensor([[-100, -100, 1, {hello}, 99999, {world}]], device='cuda:0')"
    status, out, err = run("decode", "--ids", ids)
    assert (status, out.decode()) == (0, "⟨ignored × 2⟩<s>Hello⟨invalid id 99999⟩ world")
    assert "99999 is outside the vocabulary" in err
    assert run("decode", "--ids", ids, "--skip-special")[1].decode() == "Hello⟨invalid id 99999⟩ world"


def test_decode_reports_drift_and_rows(run, reference):
    split, whole = [reference["▁Hel"], reference["lo"]], reference.encode("Hello")
    _, out, err = run("decode", "--ids", [whole, split], "--format", "json")
    assert json.loads(out)["rows"] == ["Hello", "Hello"]
    assert json.loads(out)["drift"] == [{"index": 1, "pasted": split, "encoded": whole}]
    assert "Drift" in err


@pytest.mark.parametrize("format", ["ids", "json", "jsonl", "npy"])
def test_decode_reads_what_encode_writes(run, tmp_path, format):
    text = 'a "1": [2], 你\n'
    run("encode", "--text", text, "--format", format, "-o", "out")
    expected = 0, text.encode(), ""
    assert run("decode", "out", "--skip-special") == expected
    assert run("decode", "--skip-special", stdin=(tmp_path / "out").read_bytes()) == expected


def test_an_argument_is_utf8_in_an_ascii_locale(run):
    assert run("encode", "--text", "ö".encode().decode("ascii", "surrogateescape")) == run(
        "encode", "--text", "ö"
    )


def test_a_terminal_gets_colour_and_never_a_binary_file(run, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    status, out, err = run("encode", "--text", "Hello 你", terminal="cp1252")
    assert (status, b"\x1b[" in out, rb"\u4f60" in out, "4 tokens" in err) == (0, True, True, True)
    assert run("encode", "--text", "a", "-f", "npy", terminal="utf-8")[:2] == (2, b"")
    assert "nothing to read" in run("encode", terminal="utf-8")[2]


def test_vocab_searches_filters_and_sums_up(run, reference):
    rows = json.loads(run("vocab", "--search", "<0x4", "--kind", "byte", "--format", "json")[1])
    assert [row["id"] for row in rows] == [reference[f"<0x4{digit:X}>"] for digit in range(16)]
    assert run("vocab", "--ids", "1")[1].splitlines()[1].split() == b"1 <s> <s> special None BOS".split()
    summary = json.loads(run("vocab", "--summary", "--format", "json")[1])
    assert (summary["size"], summary["roles"]["EOS"]) == (len(reference), reference.eos_id())


def test_a_saved_folder_is_a_source(run):
    assert len(json.loads(run("save", "-o", "saved", "--prefix", "my", "--format", "json")[1])["files"]) == 1
    assert run("encode", "--text", "Hello", "-t", "saved") == run("encode", "--text", "Hello")


def test_a_reader_that_leaves_early_causes_no_traceback():
    with subprocess.Popen([*COMMAND, "vocab"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_file(run, tmp_path, monkeypatch, number):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(number))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert run("encode", "--text", "a", "-o", "out.json")[0] == 128 + number
    finally:
        signal.signal(signal.SIGINT, previous)
    assert not list(tmp_path.iterdir())


def test_encoding_a_sentence_imports_no_heavy_library():
    script = "import sys, engine.cli; engine.cli.main(['encode', '--text', 'a']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"transformers", "torch", "huggingface_hub", "PySide6", "bs4", "rich"} & set(modules)


def test_the_host_option_answers_a_job():
    request = {"job": "environment.versions", "arguments": {"names": []}, "hidden": [], "time_limit": 30}
    with subprocess.Popen([*COMMAND, "--host"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdin.write(json.dumps(request).encode() + b"\n")
        host.stdin.flush()
        reply = json.loads(next(filter(bytes.strip, host.stdout)))
    assert (reply, host.returncode) == ({"answer": {"Python": platform.python_version()}}, 0)

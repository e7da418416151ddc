import errno
import os
from pathlib import Path
from threading import Event

import pytest

from engine import Cancelled, InspectorError, jobs
from engine.export.atomic import AlreadyExists, refuse_to_replace, write_file, write_folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old").write_bytes(b"before")
    return path


def test_a_file_is_overwritten_only_when_asked(old):
    with pytest.raises(AlreadyExists, match="already holds old"):
        write_file(old, [b"after"])
    assert contents(old.parent) == {"old": b"before"}
    old.chmod(0o640)
    mode = old.stat().st_mode
    write_file(old, [b"af", b"ter"], overwrite=True)
    assert contents(old.parent) == {"old": b"after"}
    assert old.stat().st_mode == mode


def test_a_file_that_appears_during_the_write_is_kept(tmp_path):
    def chunks():
        (tmp_path / "new").write_bytes(b"theirs")
        yield b"ours"

    with pytest.raises(AlreadyExists):
        write_file(tmp_path / "new", chunks())
    assert contents(tmp_path) == {"new": b"theirs"}


def test_a_cancel_leaves_what_was_there(old):
    def chunks():
        yield b"half"
        cancel.set()
        yield b"rest"

    with pytest.raises(Cancelled), jobs.job(cancel=(cancel := Event())):
        write_file(old, chunks(), overwrite=True)
    assert contents(old.parent) == {"old": b"before"}


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failing_disk_leaves_what_was_there(old, monkeypatch, code):
    def fail(_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InspectorError, match=os.strerror(code)):
        write_file(old, [b"after"], overwrite=True)
    with pytest.raises(InspectorError, match=os.strerror(code)):
        write_folder(old.parent / "new" / "deeper", {"a": b"1"})
    assert contents(old.parent) == {"old": b"before"}


def test_a_folder_gets_all_of_its_files_or_none(old, monkeypatch):
    replace = Path.replace

    def fail_last(path, target):
        if target.name == "last":
            raise PermissionError(errno.EACCES, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", fail_last)
    with pytest.raises(InspectorError, match="Permission denied"):
        write_folder(old.parent, {"old": b"after", "new": b"1", "last": b"2"}, overwrite=True)
    assert contents(old.parent) == {"old": b"before"}


def test_a_link_in_a_folder_is_replaced_and_its_target_kept(old, tmp_path):
    (folder := tmp_path / "snapshot").mkdir()
    (folder / "link").symlink_to(old)
    write_folder(folder, {"link": b"after"}, overwrite=True)
    assert (old.read_bytes(), contents(folder)) == (b"before", {"link": b"after"})


def test_impossible_places_are_named(old, tmp_path):
    with pytest.raises(InspectorError, match="its folder does not exist"):
        write_file(tmp_path / "missing" / "file", [])
    with pytest.raises(InspectorError, match="is a folder"):
        write_file(tmp_path, [], overwrite=True)
    with pytest.raises(InspectorError, match="a file is in the way"):
        write_folder(old, {"a": b""}, overwrite=True)


def test_an_opened_file_is_protected_under_any_name(old, tmp_path):
    (tmp_path / "alias").symlink_to(old)
    refuse_to_replace(tmp_path / "other", [old, None])
    with pytest.raises(InspectorError, match="is open here"):
        refuse_to_replace(tmp_path / "alias", [None, old])

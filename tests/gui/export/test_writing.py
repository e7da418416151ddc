import csv
import json
import os
from threading import Event

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMessageBox
from tokenizers import Tokenizer, models, pre_tokenizers

import engine
from engine.inputs import Text
from gui.export.save_dialog import SaveDialog
from gui.export.what_if_dialog import WhatIfDialog
from tests.gui.driving import showing


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def export(export, folder):
    """Takes a name in `folder`."""
    return lambda name, *listed, **more: export(folder / name, *listed, **more)


def test_the_ending_picks_the_format(window, export):
    ids = window.state.encoding.ids.tolist()
    assert json.loads(export("a.json").read_bytes())["ids"] == np.load(export("a.npy")).tolist() == ids
    assert export("a", "TSV").with_suffix(".tsv").read_bytes().count(b"\r\n") == len(ids) + 1


def test_the_view_exports_as_a_picture(export):
    image = QImage(export("view.png"))
    colours = {image.pixel(x, y) for x in range(0, image.width(), 5) for y in range(0, image.height(), 5)}
    assert len(colours) > 10


def test_the_vocabulary_exports_as_filtered_or_whole(qtbot, window, export, settle, mistral):
    qtbot.keyClicks(window.tabs.bring_forward("Vocabulary").filters.search, "1-2")
    settle(window.state)
    with export("some.csv").open(encoding="utf-8-sig") as file:
        assert [row["piece"] for row in csv.DictReader(file)] == ["<s>", "</s>"]
    assert json.loads(export("all.json", "ids, whole").read_bytes()) == mistral.vocabulary.ids_by_piece


def test_a_batch_exports_its_tensors(window, export, settle):
    window.state.set_text(Text(b"a\na a"))
    window.tabs.front.panels.bring_forward("Batch")
    settle(window.state)
    with np.load(export("batch.npz")) as saved:
        assert (saved["input_ids"].shape, saved["attention_mask"].tolist()) == (
            (2, 3),
            [[1, 1, 0], [1, 1, 1]],
        )


def test_pasted_labels_are_exported_again(window, export, settle):
    window.state.asked.emit("Ids", b"{'input_ids': [1, 99999, 2], 'labels': [-100, -100, 2]}")
    settle(window.state)
    document = json.loads(export("ids.json").read_bytes())
    assert (document["ids"], document["labels"]) == ([1, 99999, 2], [-100, -100, 2])


@pytest.mark.parametrize(("answer", "is_kept"), [("Cancel", True), ("Replace", False)])
def test_overwriting_is_asked_about(window, export, folder, settle, answer, is_kept):
    (folder / "a.json").write_text("old")
    path = export("a.json")
    next(button for button in showing(window, QMessageBox).buttons() if answer in button.text()).click()
    settle(window.state)
    assert (path.read_bytes() == b"old") is is_kept


def test_the_opened_text_is_never_replaced(qtbot, window, export, drop, folder):
    (path := folder / "a.txt").write_text("Hello")
    drop(path)
    with qtbot.waitSignal(window.state.failed):
        export("a.txt")
    assert path.read_text() == "Hello"


def test_typing_goes_on_during_a_write_and_a_cancel_leaves_nothing(
    qtbot, window, export, folder, monkeypatch
):
    reached, released = Event(), Event()
    monkeypatch.setattr(os, "fsync", lambda _: (reached.set(), released.wait(30)))
    export("a.json", wait=False)
    qtbot.waitUntil(reached.is_set)
    window.state.set_text(Text(b"typed"))
    qtbot.waitUntil(lambda: window.state.encoding.source == b"typed")
    (request,) = (request for request in window.state.workers.running if request.label == "Writing a.json")
    window.state.workers.cancel(request.lane)
    released.set()
    window.state.workers.shut_down()
    assert not list(folder.iterdir())


def save_into(qtbot, window, settle, folder, prefix=""):
    dialog = showing(window, SaveDialog)
    dialog.folder.setText(str(folder))
    qtbot.keyClicks(dialog.prefix, prefix)
    settle(window.state)
    promised = dialog.files.text().split("\n")
    dialog.save_button.click()
    settle(window.state)
    return promised


def test_the_tokenizer_is_saved_under_the_names_that_were_shown(qtbot, window, choose, settle, folder):
    choose("Save Tokenizer…")
    assert save_into(qtbot, window, settle, folder, "my") == [path.name for path in folder.iterdir()]
    encoding = window.state.encoding
    assert engine.load(folder).encode(encoding.source).ids.tolist() == encoding.ids.tolist()


@pytest.fixture
def what_if(qtbot, window, choose, load, tmp_path):
    """The dialog, in which `ab` has been added to a tokenizer of single letters."""
    letters = Tokenizer(models.BPE({"a": 0, "b": 1}, []))
    letters.pre_tokenizer = pre_tokenizers.Whitespace()
    letters.save(str(path := tmp_path / "tokenizer.json"))
    window.state.set_text(Text(b"ab ab a"))
    load(engine.load(path))
    choose("What If I Add Tokens?")
    dialog = showing(window, WhatIfDialog)
    qtbot.keyClicks(dialog.ordinary, "ab")
    qtbot.waitUntil(dialog.save_button.isEnabled)
    return dialog


def test_added_tokens_are_tried_and_saved_apart_from_the_original(qtbot, window, what_if, settle, folder):
    assert (what_if.verdict.text(), what_if.view.encoding.ids.tolist()) == (
        "5 → 3 tokens: 2 fewer",
        [2, 2, 0],
    )
    what_if.save_button.click()
    save_into(qtbot, window, settle, folder)
    assert Tokenizer.from_file(str(folder / "tokenizer.json")).encode("ab a").ids == [2, 0]
    assert window.state.encoding.ids.tolist() == [0, 1, 0, 1, 0]
    what_if.reject()


def test_added_tokens_can_be_used_in_the_window(window, what_if, settle):
    what_if.use_button.click()
    settle(window.state)
    assert window.state.encoding.ids.tolist() == [2, 2, 0]

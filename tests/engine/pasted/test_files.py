import sys
from collections import UserDict

import numpy as np
import pytest

from engine import InspectorError
from engine.encoding import Layer
from engine.pasted import parse_ids, read_ids


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="needs torch")


@pytest.mark.parametrize("dtype", ["<i8", ">i4", "u2", "u8", "f4"])
def test_npy_of_any_type_and_order(tmp_path, dtype):
    np.save(path := tmp_path / "ids.npy", np.array([[1, 2, 3], [4, 5, 6]], dtype, order="F"))
    listing = read_ids(path.rename(tmp_path / "named otherwise"))
    assert (listing.ids.tolist(), listing.boundaries.tolist()) == ([1, 2, 3, 4, 5, 6], [0, 3, 6])


def test_npz_brings_its_masks(tmp_path):
    np.savez_compressed(path := tmp_path / "batch.npz", attention_mask=[[True, False]], input_ids=[[7, 0]])
    listing = read_ids(path)
    assert (listing.ids.tolist(), listing.layers[Layer.ATTENTION].tolist()) == ([7, 0], [1, 0])


def test_a_pickled_array_is_not_loaded(tmp_path):
    np.save(path := tmp_path / "ids.npy", np.array([[1], [2, 3]], object))
    with pytest.raises(InspectorError, match=r"ids\.npy cannot be read.*allow_pickle"):
        read_ids(path)


def test_a_truncated_array_is_refused(tmp_path):
    np.save(path := tmp_path / "ids.npy", np.arange(100))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InspectorError, match="cannot be read"):
        read_ids(path)


@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16"])
def test_printed_ids_as_windows_saves_them(tmp_path, charset):
    (path := tmp_path / "ids.txt").write_bytes("[1,\r\n 2]\r\n".encode(charset))
    assert read_ids(path).ids.tolist() == [1, 2]


def test_pt_holds_a_tensor_a_list_or_a_dict(tmp_path, torch):
    ids = torch.tensor([[1, 2], [3, 4]])
    for saved in (ids, ids.tolist(), list(ids), {"input_ids": ids, "labels": ids, "step": 3}):
        for zipped in (True, False):
            torch.save(saved, path := tmp_path / "ids.pt", _use_new_zipfile_serialization=zipped)
            for listing in (read_ids(path), parse_ids(str(saved))):
                assert (listing.ids.tolist(), listing.row_count) == ([1, 2, 3, 4], 2)


def test_pt_loads_no_objects(tmp_path, torch):
    torch.save(UserDict(input_ids=[1]), path := tmp_path / "ids.pt")
    with pytest.raises(InspectorError, match=r"could run code.*dict\(batch\)"):
        read_ids(path)


def test_weights_are_not_ids(tmp_path, torch):
    torch.save(torch.nn.Linear(2, 2).state_dict(), path := tmp_path / "model.pt")
    with pytest.raises(InspectorError, match="no input_ids here, only 'weight', 'bias'"):
        read_ids(path)


def test_a_small_file_of_a_huge_view_is_refused(tmp_path, torch):
    torch.save(torch.tensor([1]).expand(10**10), path := tmp_path / "ids.pt")
    with pytest.raises(InspectorError, match="over 50,000,000 ids"):
        read_ids(path)


def test_pt_without_torch_says_how_to_get_it(tmp_path, torch, monkeypatch):
    torch.save(torch.tensor([1]), path := tmp_path / "ids.pt")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InspectorError, match="pip install torch"):
        read_ids(path)

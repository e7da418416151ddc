import pytest

from engine.alignment import blocks, streams
from engine.libraries import fastokens


@pytest.fixture
def small_blocks(monkeypatch):
    """A few kilobytes then have all the seams of a long text."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1500)
    monkeypatch.setattr(blocks, "FAST_BLOCK_BYTES", 3000)
    monkeypatch.setattr(streams, "WINDOW_BYTES", 5000)
    monkeypatch.setattr(streams, "CUT_SEARCH_BYTES", 1500)


@pytest.fixture
def eager_fast_paths(monkeypatch):
    monkeypatch.setattr(blocks, "FAST_FROM_BYTES", 0)
    monkeypatch.setattr(fastokens, "PAYS_FROM_BYTES", 0)

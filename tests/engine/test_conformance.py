"""The reference vectors: ids and span rules. GGUF has its own test of them."""

import runpy

import pytest

from tests.material import shared, vectors

FAMILIES = ("huggingface", "sentencepiece", "tiktoken", "kimi", "taonet", "glm", "indictrans")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_vector_passes(family):
    fault = runpy.run_path(str(shared("conformance.py")))["fault"]
    cases = vectors(family)
    assert cases
    assert [(case["text"], problem) for case in cases if (problem := fault(case))] == []

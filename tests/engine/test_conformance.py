"""The reference vectors: ids and span rules. GGUF has its own test of them."""

import json
import runpy

import pytest

from tests.material import shared

FAMILIES = ("huggingface", "sentencepiece", "tiktoken", "kimi", "taonet", "glm", "indictrans")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_vector_passes(family):
    fault = runpy.run_path(str(shared("conformance.py")))["fault"]
    cases = [json.loads(line) for line in shared(f"vectors/{family}.jsonl").read_bytes().splitlines()]
    assert cases
    assert [(case["text"], problem) for case in cases if (problem := fault(case))] == []

"""The reference vectors of every family: ids and span rules."""

import json
import runpy

import pytest

from tests.material import shared

FAMILIES = ("huggingface", "sentencepiece", "tiktoken", "kimi", "taonet", "glm", "indictrans", "gguf")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_vector_passes(family):
    fault = runpy.run_path(str(shared("conformance.py")))["fault"]
    cases = [json.loads(line) for line in shared(f"vectors/{family}.jsonl").read_bytes().splitlines()]
    assert cases
    assert [(case["text"], problem) for case in cases if (problem := fault(case))] == []

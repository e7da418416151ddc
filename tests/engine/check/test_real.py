"""Real tokenizers of every family."""

from threading import Event

import pytest

import engine
from engine import jobs
from engine.check import Status, run_checks
from tests.material import hub_tokenizer, shared_tokenizer


def results_of(tokenizer):
    """Every example must open, too."""
    results = {result.check.name: result for result in run_checks(tokenizer, "One  more text.\n").results}
    for finding in (finding for result in results.values() for finding in result.findings):
        example = finding.example
        assert len(tokenizer.with_options(**example.options).encode(example.source))
        assert example.marked_bytes.stop <= len(example.source)
    return results


def failing(results):
    return {name for name, result in results.items() if result.status is Status.FAIL}


@pytest.mark.parametrize(
    "hub_id", ["openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"]
)
def test_healthy_hub_models_fail_nothing(hub_id):
    results = results_of(hub_tokenizer(hub_id))
    assert not failing(results)
    assert results["roles"].status is results["embedding"].status is Status.PASS


@pytest.mark.parametrize(
    "name",
    [
        "qwen3-vl",
        "chatglm-6b",
        "indictrans2-en-indic",
        "taonet-appended",
        "llama3/tokenizer.model",
        "gguf/ggml-vocab-phi-3.gguf",
    ],
)
def test_healthy_tokenizers_of_each_family_fail_nothing(name):
    assert not failing(results_of(shared_tokenizer(name)))


def test_the_default_built_in_fails_nothing(mistral):
    results = results_of(mistral)
    assert not failing(results)
    assert results["end_of_turn"].status is results["unreachable"].status is Status.PASS


def test_kimis_two_surplus_ids_are_past_its_embedding(check):
    (finding,) = check("embedding", shared_tokenizer("kimi-k2")).findings
    assert "2 tokens: <|reserved_token_163840|>" in finding.problem


def test_llama_2s_readings_part_over_a_leading_space(check):
    example = check("readings", shared_tokenizer("llama2")).findings[0].example
    assert (example.source, example.other_reading) == (b" Hello", "tokenizer.json")


def test_a_translation_model_gets_each_script_in_its_own_language(check):
    rows = check("scripts", shared_tokenizer("indictrans2-indic-en")).table.rows
    (tamil,) = (row for row in rows if row[0] == "Tamil")
    assert float(tamil[1]) < 0.5 and tamil[2] == "0%"


def test_a_check_can_be_cancelled(mistral):
    cancel, seen = Event(), []
    with pytest.raises(engine.Cancelled), jobs.job(cancel=cancel):
        run_checks(mistral, each=lambda result: (seen.append(result), cancel.set()))
    assert len(seen) == 1

"""`encode`, ids and spans, beside the peers that give offsets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import engine
from benchmarks import corpus
from benchmarks.figures import Figure, seconds
from benchmarks.material import GPT2, MEGABYTE, TOKENIZERS

SIZES_MB = (4, 40)
PEER_PART_BYTES = 4_000_000
"""A peer gets a longer text in parts of this size: transformers needs 150 bytes of memory for each byte."""
Peer = Callable[[engine.Tokenizer], Callable[[str], object]]


def transformers(tokenizer: engine.Tokenizer) -> Callable[[str], object]:
    from transformers import AutoTokenizer, PreTrainedTokenizerFast, logging

    logging.set_verbosity_error()
    if tokenizer.files.chosen:
        peer = PreTrainedTokenizerFast(tokenizer_file=tokenizer.source)
    else:
        peer = AutoTokenizer.from_pretrained(tokenizer.source)
    return partial(peer, return_offsets_mapping=True)


def tokie(tokenizer: engine.Tokenizer) -> Callable[[str], object]:
    import tokie

    peer = tokie.Tokenizer.from_json(str(tokenizer.files.folder / "tokenizer.json"))
    return lambda text: peer.encode_with_offsets(text).offsets


def tiktoken(tokenizer: engine.Tokenizer) -> Callable[[str], object]:
    import tiktoken

    model = tokenizer.pipeline.model
    peer = tiktoken.Encoding("peer", pat_str=model.pattern, mergeable_ranks=model.ranks, special_tokens={})
    return lambda text: peer.decode_with_offsets(peer.encode(text))


def sentencepiece(tokenizer: engine.Tokenizer) -> Callable[[str], object]:
    return partial(tokenizer.pipeline.model.processor.encode, return_type="offset_mapping")


@dataclass(frozen=True)
class Contest:
    name: str
    source: str | Path
    goals: dict[Peer, int]
    reading: str | None = None


CONTESTS = (
    Contest("GPT-2", GPT2, {tokie: 5, transformers: 50}),
    Contest("cl100k", TOKENIZERS / "openai/cl100k_base.tiktoken", {tiktoken: 15}),
    Contest("o200k", TOKENIZERS / "openai/o200k_base.tiktoken", {tiktoken: 15}),
    Contest("Llama 3", TOKENIZERS / "llama3/tokenizer.model", {tiktoken: 15}),
    Contest("Kimi", TOKENIZERS / "kimi-k2", {tiktoken: 15}),
    Contest("Tekken", "mistral-tekken", {tiktoken: 15}),
    Contest("Qwen3-VL", TOKENIZERS / "qwen3-vl", {transformers: 30}),
    Contest("RoBERTa", "FacebookAI/roberta-base", {transformers: 30}),
    Contest("SmolLM2", "HuggingFaceTB/SmolLM2-135M-Instruct", {transformers: 5}),
    Contest("SentencePiece BPE", "mistral-v3", {sentencepiece: 3}),
    Contest("SentencePiece Unigram", TOKENIZERS / "glm-130b", {sentencepiece: 3}, "ice_text.model"),
    Contest("GLM-130B", TOKENIZERS / "glm-130b", {sentencepiece: 3}),
    Contest("BERT", "google-bert/bert-base-uncased", {transformers: 2}),
    Contest("T5", "google-t5/t5-small", {transformers: 2}),
    Contest("XLM-R", "FacebookAI/xlm-roberta-base", {transformers: 2}),
    Contest("Llama 2's tokenizer.json", TOKENIZERS / "llama2/tokenizer.json", {transformers: 2}),
)


def measure() -> Iterator[Figure]:
    for contest in CONTESTS:
        tokenizer = engine.load(contest.source, reading=contest.reading)
        peers = {peer: peer(tokenizer) for peer in contest.goals}
        first = seconds(partial(tokenizer.encode, corpus.text(SIZES_MB[0] * MEGABYTE).decode()))
        for size in SIZES_MB:
            source = corpus.text(size * MEGABYTE)
            starts = range(0, len(source), PEER_PART_BYTES)
            parts = [source[start : start + PEER_PART_BYTES].decode(errors="ignore") for start in starts]
            ours = seconds(partial(tokenizer.encode, source.decode()), 3)
            detail = f"{size / ours:.0f} MB/s" + f"; first call {first:.1f} s" * (size == SIZES_MB[0])
            for peer, encode in peers.items():
                repeats = 2 if len(parts) == 1 else 1
                theirs = sum(seconds(partial(encode, part), repeats) for part in parts)
                what = f"{contest.name}, {size} MB, against {peer.__name__}"
                yield Figure(what, theirs / ours, "×", at_least=contest.goals[peer], detail=detail)

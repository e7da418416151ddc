"""IndicTrans2 with spans, against IndicTransToolkit, SentencePiece and the dictionary without them."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import engine
from benchmarks.figures import Figure, seconds
from benchmarks.material import MEGABYTE, SHARED, TOKENIZERS

REFERENCES = Path(os.environ.get("TOKINSPECT_REFERENCES", Path(__file__).parents[1] / ".references"))
REFERENCE = """
import json, sys, timeit
from sentencepiece import SentencePieceProcessor
from IndicTransToolkit.processor import IndicProcessor

folder, tag = sys.argv[1:]
text, processor = sys.stdin.buffer.read().decode(), IndicProcessor(inference=True)
model, ids = SentencePieceProcessor(f"{folder}/model.SRC"), json.load(open(f"{folder}/dict.SRC.json", "rb"))

def encode():
    (sentence,) = processor.preprocess_batch([text], tag, is_target=True)
    return [ids.get(piece, 3) for piece in model.encode_as_pieces(sentence)]

print(min(timeit.repeat(encode, number=1, repeat=2)))
"""
CASES = (
    ("en-indic", "eng_Latn", "eng"),
    ("indic-en", "hin_Deva", "hin"),
    ("indic-en", "tam_Taml", "tam"),
    ("indic-en", "urd_Arab", "urd"),
)
RUNS = ("1", "a", " ", "a-", "a.", "1.")


def measure() -> Iterator[Figure]:
    for model, tag, name in CASES:
        folder = TOKENIZERS / f"indictrans2-{model}"
        encode = engine.load(folder).with_options(src_lang=tag).encode
        passage = (SHARED / "texts" / "udhr" / f"{name}.txt").read_bytes()
        text = passage * (MEGABYTE // len(passage) + 1)
        command = [REFERENCES / "transformers4" / "bin" / "python", "-c", REFERENCE, folder, tag]
        theirs = float(subprocess.run(command, input=text, capture_output=True, check=True).stdout)
        ours = seconds(partial(encode, text), 2)
        detail = f"{ours:.2f} s against {theirs:.2f} s"
        yield Figure(f"IndicTrans2, 1 MB of {tag}", theirs / ours, "× reference", at_least=1, detail=detail)
        keystroke = seconds(partial(encode, passage.decode()[:200]), 20)
        yield Figure(f"IndicTrans2, a keystroke in {tag}", 1000 * keystroke, "ms", at_most=5)

    encode = engine.load(TOKENIZERS / "indictrans2-indic-en").encode
    for run in RUNS:
        short, long = (seconds(partial(encode, run * (size // len(run)))) for size in (100_000, MEGABYTE))
        what = f"IndicTrans2, ten times as long a run of {run!r}"
        yield Figure(what, long / short, "× the time", at_most=30, detail=f"{long:.2f} s for 1 MB")

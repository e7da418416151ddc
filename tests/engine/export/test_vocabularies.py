import csv
import json

import numpy as np

from engine.export.formats import Format
from engine.export.vocabularies import export_vocabulary
from engine.lexicon import Lexicon


def exported(tokenizer, format, ids=None, counts=None):
    ids = np.arange(len(tokenizer.vocabulary)) if ids is None else np.array(ids)
    return b"".join(export_vocabulary(Lexicon(tokenizer), ids, format, counts))


def test_json_and_the_map_hold_the_librarys_pieces(mistral, reference):
    pieces = reference.id_to_piece(list(range(len(reference))))
    rows = json.loads(exported(mistral, Format.JSON))
    assert [row["piece"] for row in rows] == pieces
    assert rows[reference["▁Hello"]] == {
        "id": reference["▁Hello"],
        "piece": "▁Hello",
        "text": " Hello",
        "bytes": b" Hello".hex(),
        "kind": "text",
        "role": None,
        "script": "Latin",
        "length": 6,
        "score": reference.get_score(reference["▁Hello"]),
    }
    assert json.loads(exported(mistral, Format.MAP)) == {piece: i for i, piece in enumerate(pieces)}


def test_the_hex_column_keeps_every_token_exact(mistral):
    rows = csv.DictReader(exported(mistral, Format.CSV).decode("utf-8-sig").splitlines())
    assert [bytes.fromhex(row["bytes"]) for row in rows] == list(mistral.vocabulary.spellings)


def test_a_selection_keeps_its_order_and_its_counts(mistral):
    rows = json.loads(exported(mistral, Format.JSON, [2, 1], counts=np.array([0, 5, 7])))
    assert [(row["id"], row["role"], row["count"]) for row in rows] == [(2, "EOS", 7), (1, "BOS", 5)]

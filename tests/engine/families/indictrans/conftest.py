import io
import json
from functools import cache

import pytest
import sentencepiece

import engine

SENTENCES = {
    "en": ["The river runs past the old mill, doesn't it?", "We met < ID1 > at 10 : 30 . Quick zebras jump"],
    "indic": ["नदी पुराने घर के पास बहती है ।", "वणक्कम् उलकम् , आमि बांलाय गान गाइ", "सभी लोग कल 10 बजे आएँगे"],
}
TAGS = ["eng_Latn", "hin_Deva", "tam_Taml", "ben_Beng", "urd_Arab"]


@cache
def trained(kind):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES[kind]),
        model_writer=model,
        model_type="bpe",
        vocab_size=110,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return model.getvalue(), processor.id_to_piece(list(range(3, len(processor))))


@pytest.fixture(scope="session")
def make_folder(tmp_path_factory):
    """The dictionaries reverse the models' order, and have one piece that the models lack."""

    def make(source="en", target="indic"):
        folder = tmp_path_factory.mktemp("indictrans")
        for suffix, kind, tags in (("SRC", source, TAGS), ("TGT", target, [])):
            model, pieces = trained(kind)
            ordered = ["<s>", "<pad>", "</s>", "<unk>", *tags, *reversed(pieces), "看"]
            (folder / f"model.{suffix}").write_bytes(model)
            (folder / f"dict.{suffix}.json").write_text(json.dumps({p: i for i, p in enumerate(ordered)}))
        return folder

    return make


@pytest.fixture(scope="session")
def en_indic(make_folder):
    return engine.load(make_folder())


@pytest.fixture(scope="session")
def indic_en(make_folder):
    return engine.load(make_folder("indic", "en"))

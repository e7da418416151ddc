import shutil

import pytest

import engine
from engine.export.atomic import AlreadyExists
from engine.export.saving import save
from engine.inputs import Text
from engine.lexicon.what_if import try_tokens
from tests.material import hub_tokenizer, shared, shared_tokenizer, vectors

VECTORS = {
    "llama2": "huggingface",
    "llama2/tokenizer.json": "huggingface",
    "qwen2-vl": "huggingface",
    "llama2/tokenizer.model": "sentencepiece",
    "llama3/tokenizer.model": "tiktoken",
    "openai/cl100k_base.tiktoken": "tiktoken",
    "kimi-k2": "kimi",
    "taonet-inline": "taonet",
    "taonet-appended": "taonet",
    "glm-130b": "glm",
    "chatglm-6b": "glm",
    "indictrans2-en-indic": "indictrans",
}
TEXT = " Hello  wörld 12345\n你好 𓀀"


def cases(name):
    return vectors(VECTORS[name], name)


def assert_same_vocabulary(tokenizer, original):
    assert tokenizer.blueprint.family == original.blueprint.family
    assert list(tokenizer.vocabulary.pieces) == list(original.vocabulary.pieces)
    assert tokenizer.vocabulary.kinds.tolist() == original.vocabulary.kinds.tolist()
    assert tokenizer.roles == original.roles


@pytest.mark.parametrize("prefix", ["", "my-v1.2"])
@pytest.mark.parametrize("name", VECTORS)
def test_a_saved_folder_gives_the_ids_of_the_vectors(tmp_path, name, prefix):
    paths = save(shared_tokenizer(name), tmp_path, prefix=prefix)
    assert all(path.is_file() and path.name.startswith(prefix) for path in paths)
    saved = engine.load(tmp_path)
    assert_same_vocabulary(saved, shared_tokenizer(name))
    for case in cases(name):
        assert saved.with_options(**case["options"]).encode(case["text"]).ids.tolist() == case["ids"], case


@pytest.mark.parametrize("prefix", ["", "my"])
@pytest.mark.parametrize("name", ["mistral-v3", "mistral-tekken"])
def test_a_saved_built_in_opens_again(tmp_path, name, prefix):
    (path,) = save(original := engine.load(name), tmp_path, prefix=prefix)
    for saved in map(engine.load, (tmp_path, path)):
        assert_same_vocabulary(saved, original)
        assert saved.encode(TEXT).ids.tolist() == original.encode(TEXT).ids.tolist()


@pytest.mark.parametrize("name", ["llama2", "llama2/tokenizer.json", "qwen2-vl"])
def test_transformers_reads_a_saved_folder(tmp_path, name):
    from transformers import AutoTokenizer

    save(shared_tokenizer(name), tmp_path)
    reference = AutoTokenizer.from_pretrained(tmp_path)
    for case in (case for case in cases(name) if not case["options"]):
        assert reference.encode(case["text"]) == case["ids"]


@pytest.mark.parametrize("hub_id", ["google-bert/bert-base-uncased", "google-t5/t5-small"])
def test_transformers_reads_a_saved_hub_tokenizer_as_it_reads_the_original(tmp_path, hub_id):
    from transformers import AutoTokenizer

    save(hub_tokenizer(hub_id), tmp_path)
    saved, original = map(AutoTokenizer.from_pretrained, (tmp_path, hub_id))
    assert saved.get_vocab() == original.get_vocab()
    assert set(saved.all_special_ids) == set(original.all_special_ids)
    assert saved(TEXT, "pair") == original(TEXT, "pair")


@pytest.mark.parametrize("hub_id", ["google-t5/t5-small", "FacebookAI/xlm-roberta-base"])
def test_a_saved_unigram_model_breaks_ties_as_the_original_does(tmp_path, hub_id):
    from transformers import AutoTokenizer

    text = " ".join("-" * count for count in range(1, 90)) + f" <new> {TEXT}"
    original = AutoTokenizer.from_pretrained(hub_id)
    original.add_tokens(["<new>"])
    save(hub_tokenizer(hub_id).with_added_tokens(["<new>"]), tmp_path)
    assert engine.load(tmp_path).encode(text).ids.tolist() == original(text).input_ids


def test_sentencepiece_reads_a_saved_model(tmp_path):
    from sentencepiece import SentencePieceProcessor

    (path,) = save(shared_tokenizer(name := "llama2/tokenizer.model"), tmp_path)
    for case in (case for case in cases(name) if not case["options"]):
        assert SentencePieceProcessor(str(path)).encode(case["text"]) == case["ids"]


@pytest.mark.parametrize("name", ["llama3/tokenizer.model", "openai/cl100k_base.tiktoken", "kimi-k2"])
def test_tiktoken_reads_saved_ranks(tmp_path, monkeypatch, name):
    from tiktoken.load import load_tiktoken_bpe

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    paths = save(tokenizer := shared_tokenizer(name), tmp_path)
    ranks = load_tiktoken_bpe(str(next(path for path in paths if path.suffix in (".model", ".tiktoken"))))
    assert list(ranks) == list(tokenizer.vocabulary.spellings[: len(ranks)])
    assert len(ranks) > 100_000


def test_a_python_class_is_saved_with_its_chat_templates(tmp_path):
    (named := tmp_path / "byt5" / "additional_chat_templates").mkdir(parents=True)
    (named / "rag.jinja").write_text("R")
    (named.parent / "chat_template.jinja").write_text("D")
    (named.parent / "tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')
    save(engine.load(named.parent), tmp_path / "saved")
    assert engine.load(tmp_path / "saved").blueprint.chat_templates == {"default": "D", "rag": "R"}


def test_nothing_is_overwritten_unasked(tmp_path, mistral):
    (path,) = save(mistral, tmp_path)
    path.write_bytes(b"mine")
    with pytest.raises(AlreadyExists):
        save(mistral, tmp_path)
    assert path.read_bytes() == b"mine"
    save(mistral, tmp_path, overwrite=True)
    assert len(engine.load(path).vocabulary) == 32768


def test_saving_cannot_damage_the_folder_that_it_was_loaded_from(tmp_path):
    folder = shutil.copytree(shared("tokenizers/taonet-inline"), tmp_path / "taonet")
    folder.chmod(0o755)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    changed = (original := engine.load(folder)).with_added_tokens(["<new>"])
    with pytest.raises(engine.InspectorError, match="loaded from"):
        save(changed, folder, overwrite=True)
    paths = save(changed, folder, prefix="v2")
    assert {path: path.read_bytes() for path in before} == before
    assert len(engine.load(folder).vocabulary) == len(original.vocabulary)
    assert len(engine.load(paths[0]).vocabulary) == len(original.vocabulary) + 1
    with pytest.raises(engine.InspectorError, match="loaded from"):
        save(engine.load(paths[0]).with_added_tokens(["<newer>"]), folder, prefix="v2", overwrite=True)


@pytest.mark.parametrize("name", ["llama2/tokenizer.json", "taonet-appended"])
def test_added_tokens_shorten_the_text_and_survive_saving(tmp_path, name):
    original, text = shared_tokenizer(name), Text(b"<|x|> zzyzx zzyzx")
    size, before = len(original.vocabulary), text.encode(original).ids.tolist()
    trial = try_tokens(original, text, ["zzyzx"], ["<|x|>"])
    assert [(each.id, each.is_new, each.count) for each in trial.additions] == [
        (size, True, 2),
        (size + 1, True, 1),
    ]
    assert len(trial.encoding) < len(before)
    assert (len(original.vocabulary), text.encode(original).ids.tolist()) == (size, before)
    save(trial.tokenizer, tmp_path)
    assert text.encode(engine.load(tmp_path)).ids.tolist() == trial.encoding.ids.tolist()

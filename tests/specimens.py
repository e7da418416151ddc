"""Small tokenizers of every kind, trained here, each with its library's own call as the reference."""

import base64
import io
import json
import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import sentencepiece
import tiktoken
import tokenizers
from hypothesis import strategies as st
from sentencepiece import sentencepiece_model_pb2
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

import engine
from engine.libraries import byte_level
from resources import table

PROSE = (
    "The miller's daughter didn't say WHERE the 1234567 sacks went; we'll ask (again) at 10:30, won't we? "
    "Naïve café owners paid 3.14 € for ﬁne Ｔｅａ. नदी पुराने घर के पास बहती है। வணக்கம் உலகம் 你好，世界。 "
    "مرحبا بالعالم Привет, мир! def area(r): return r ** 2 # see https://example.org/a/b"
)
ODDITIES = (
    *" \t\n\r\0\v\x04\x85\xa0\xad\u180e\u200b\u200d\u2028\u3000\ufeff\u0301\u093c▁ſİßΣ'.,/𓀀¨½",
    *("  ", "\r\n", "\n\n", " " * 9, "e\u0301", "\u095b", "👩‍🚀", "'ſ", "'S", "<s>", "</s>", "<mask>", "<s"),
)
fragments = st.sampled_from(PROSE.split()) | st.sampled_from(ODDITIES) | st.just(" ")
hard_texts = st.lists(fragments | st.characters(codec="utf-8"), max_size=30).map("".join)

PATTERNS = table("ranks")["patterns"]
SPECIALS = ["<unk>", "<s>", "</s>"]
_scratch = tempfile.TemporaryDirectory(prefix="specimens-")


def rambling(size, seed=0, oddities=ODDITIES):
    """About `size` characters of words in no order, with some of the `oddities` among them."""
    choose = random.Random(seed).choices
    fragments = [f" {word}" for word in PROSE.split()] * 6 + ["\n"] * 20 + list(oddities)
    return "".join(choose(fragments, k=size // 5))


def training_lines():
    return rambling(30_000, oddities=["  ", "    ", "\t"]).splitlines(keepends=True)


@dataclass(frozen=True)
class Specimen:
    tokenizer: engine.Tokenizer
    reference: Callable[[str], list[int]]
    """With no added BOS or EOS."""


def written(name, **files):
    folder = Path(_scratch.name) / name
    folder.mkdir(exist_ok=True)
    for stem, data in files.items():
        (folder / stem).write_bytes(data)
    return folder


@cache
def sentencepiece_model(**settings):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(training_lines()),
        model_writer=model,
        **{"vocab_size": 600, "hard_vocab_limit": False, "minloglevel": 2, "num_threads": 1, **settings},
    )
    return model.getvalue()


def _sentencepiece(name, **settings):
    data = sentencepiece_model(**settings)
    reference = sentencepiece.SentencePieceProcessor(model_proto=data)
    return Specimen(engine.load(written(name, model=data) / "model"), reference.encode)


def _from_backend(name, backend):
    path = written(name, tokenizer=backend.to_str().encode()) / "tokenizer"
    return Specimen(engine.load(path), lambda text: backend.encode(text).ids)


@cache
def byte_level_backend(split, normalizer=None, alphabet=byte_level.ALPHABET):
    backend = tokenizers.Tokenizer(models.BPE())
    if split in PATTERNS:
        before = [pre_tokenizers.Split(tokenizers.Regex(PATTERNS[split]), "isolated")]
    else:
        before = [pre_tokenizers.Digits(individual_digits=True)] * (split == "digits")
    last = pre_tokenizers.ByteLevel(add_prefix_space=split == "prefix", use_regex=split not in PATTERNS)
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Sequence([*before, last]), decoders.ByteLevel()
    backend.normalizer = normalizer and getattr(normalizers, normalizer)()
    trainer = trainers.BpeTrainer(vocab_size=700, initial_alphabet=list(alphabet), show_progress=False)
    backend.train_from_iterator(["".join(training_lines())], trainer)
    backend.add_special_tokens(["<s>", "</s>", tokenizers.AddedToken("<mask>", lstrip=True)])
    backend.add_tokens(["Привет"])
    return backend


def _byte_level(name, *arguments, **keywords):
    return _from_backend(name, byte_level_backend(*arguments, **keywords))


def _wordpiece(name):
    backend = tokenizers.Tokenizer(models.WordPiece(unk_token="<unk>"))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(vocab_size=300, special_tokens=SPECIALS, show_progress=False)
    backend.train_from_iterator(training_lines(), trainer)
    return _from_backend(name, backend)


def _unigram(name):
    """Built as T5's and XLM-R's are."""
    proto = sentencepiece_model_pb2.ModelProto.FromString(sentencepiece_model(model_type="unigram"))
    backend = tokenizers.Tokenizer(models.Unigram([(each.piece, each.score) for each in proto.pieces], 0))
    backend.normalizer = normalizers.Precompiled(proto.normalizer_spec.precompiled_charsmap)
    stages = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    backend.pre_tokenizer = pre_tokenizers.Sequence(stages)
    backend.add_special_tokens(SPECIALS)
    return _from_backend(name, backend)


def _marked_bpe(name, legacy):
    """Built as Llama 2's is, in its two layouts."""
    backend = tokenizers.Tokenizer(models.BPE(unk_token="<unk>", fuse_unk=True))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=SPECIALS, show_progress=False)
    backend.train_from_iterator(training_lines(), trainer)
    backend.pre_tokenizer = None if legacy else pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    if legacy:
        backend.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    return _from_backend(name, backend)


@cache
def ranks():
    ids = byte_level_backend("o200k").get_vocab(with_added_tokens=False)
    return dict(zip(byte_level.spellings_of(list(ids)), ids.values(), strict=True))


def rank_file():
    ordered = sorted(ranks(), key=ranks().get)
    return b"".join(b"%b %d\n" % (base64.b64encode(token), ranks()[token]) for token in ordered)


def _tiktoken(name, pattern):
    reference = tiktoken.Encoding(name, pat_str=PATTERNS[pattern], mergeable_ranks=ranks(), special_tokens={})
    tokenizer = engine.load(written(name, ranks=rank_file()) / "ranks").with_options(pattern=pattern)
    return Specimen(tokenizer, reference.encode)


def kimi_folder(name="kimi"):
    added = {str(len(ranks()) + n): {"content": piece} for n, piece in enumerate(["<s>", "</s>"])}
    config = {"tokenizer_class": "TikTokenTokenizer", "added_tokens_decoder": added, "eos_token": "</s>"}
    files = {"tiktoken.model": rank_file(), "tokenizer_config.json": json.dumps(config).encode()}
    return written(name, **files)


def _kimi(name):
    specials = {"<s>": len(ranks()), "</s>": len(ranks()) + 1}
    reference = tiktoken.Encoding(
        name, pat_str=PATTERNS["kimi"], mergeable_ranks=ranks(), special_tokens=specials
    )

    def encode(text):
        return [each for part in kimi_parts(text) for each in reference.encode(part, allowed_special="all")]

    return Specimen(engine.load(kimi_folder(name)), encode)


def kimi_parts(text, section_chars=400_000, run_chars=25_000):
    """The cuts of Kimi's and Llama 3's reference, one character at a time."""
    for offset in range(0, len(text), section_chars):
        section, start, run = text[offset : offset + section_chars], 0, 0
        for index, character in enumerate(section):
            run = run + 1 if index and character.isspace() == section[index - 1].isspace() else 1
            if run > run_chars:
                yield section[start:index]
                start, run = index, 1
        yield section[start:]


def taonet_folder(name="taonet", **document):
    files = {
        "tokenizer.model": sentencepiece_model(model_type="bpe"),
        "tokenizer.special_tokens.json": json.dumps(document).encode(),
    }
    return written(name, **files)


def _taonet(name):
    model = sentencepiece.SentencePieceProcessor(model_proto=sentencepiece_model(model_type="bpe"))
    mask_id = len(model) + 2

    def encode(text):
        return [each for part in text.split("<mask>") for each in (mask_id, *model.encode(part))][1:]

    folder = taonet_folder(name, special_tokens={"<mask>": mask_id}, configured_special_tokens=["<mask>"])
    return Specimen(engine.load(folder), encode)


def glm_folder(name="glm", symbols=(), **config):
    files = {"ice_text.model": sentencepiece_model(user_defined_symbols=",".join(["<n>", *symbols]))}
    if config:
        files["tokenizer_config.json"] = json.dumps(config).encode()
    return written(name, **files)


def _glm(name):
    folder = glm_folder(name)
    proto = sentencepiece_model_pb2.ModelProto.FromString((folder / "ice_text.model").read_bytes())
    commands = ["[MASK]", "[gMASK]", "[sMASK]", "<eod>", "<sop>", "<eop>", "<ENC>", "<dBLOCK>"]
    blanks = {"\t": "<|tab|>"} | {" " * width: f"<|blank_{width}|>" for width in range(2, 81)}
    for pieces, kind in ((commands, 3), (blanks.values(), 4), ([f"<0x{n:02X}>" for n in range(256)], 6)):
        for piece in pieces:
            proto.pieces.add(piece=piece, score=0, type=kind)
    proto.trainer_spec.byte_fallback = True
    model = sentencepiece.SentencePieceProcessor(model_proto=proto.SerializeToString())

    def encode(text):
        for blank, piece in (("\n", "<n>"), *reversed(blanks.items())):
            text = text.replace(blank, piece)
        return [index + 20_000 for index in model.encode(text)]

    return Specimen(engine.load(folder), encode)


def _built_in(name):
    from mistral_common.tokens.tokenizers.sentencepiece import SentencePieceTokenizer
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    tokenizer = engine.load(name).with_options(add_special=False)
    path = tokenizer.files.folder / tokenizer.files.chosen
    reference = Tekkenizer.from_file(path) if path.suffix == ".json" else SentencePieceTokenizer(path)
    return Specimen(tokenizer, partial(reference.encode, bos=False, eos=False))


MAKERS = {
    "mistral-v3": _built_in,
    "mistral-tekken": _built_in,
    "sentencepiece-bpe": partial(_sentencepiece, model_type="bpe"),
    "sentencepiece-bpe-identity": partial(
        _sentencepiece, model_type="bpe", normalization_rule_name="identity", remove_extra_whitespaces=False
    ),
    "sentencepiece-unigram": partial(_sentencepiece, model_type="unigram"),
    "byte-level": partial(_byte_level, split="own"),
    "byte-level-prefix": partial(_byte_level, split="prefix"),
    "byte-level-lossy": partial(_byte_level, split="digits", alphabet=byte_level.ALPHABET[5:]),
    "byte-level-qwen": partial(_byte_level, split="qwen", normalizer="NFC"),
    **{
        f"byte-level-{split}": partial(_byte_level, split=split)
        for split in ("llama3", "qwen35", "o200k", "tekken")
    },
    "wordpiece": _wordpiece,
    "unigram": _unigram,
    "marked-bpe": partial(_marked_bpe, legacy=False),
    "marked-bpe-legacy": partial(_marked_bpe, legacy=True),
    **{f"tiktoken-{pattern}": partial(_tiktoken, pattern=pattern) for pattern in PATTERNS},
    "kimi": _kimi,
    "taonet": _taonet,
    "glm": _glm,
}


@cache
def specimen(name):
    return MAKERS[name](name)

"""The names that a tokenizer's files go by, and where a checkpoint keeps them.

Names say which files to fetch and to look at. What a file is, only its content says.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import PurePosixPath

from engine import families
from engine.errors import InspectorError

DESCRIPTIONS = ("tokenizer_config.json", "config.json")
"""Either tells AutoTokenizer which class to use."""
SETTINGS = (*DESCRIPTIONS, "special_tokens_map.json", "added_tokens.json")
COMPANIONS = (
    *("chat_template.jinja", "chat_template.json", "generation_config.json"),
    *("preprocessor_config.json", "processor_config.json", "video_preprocessor_config.json"),
)
WHOLE = (
    *("tokenizer.json", "tekken.json", "tokenizer.model", "tiktoken.model", "spiece.model"),
    *("sentencepiece.bpe.model", "sentencepiece.model", "spm.model", "spm_char.model"),
)
"""Each is a tokenizer by itself. The earlier is the fuller."""
PARTS = (
    *("vocab.json", "merges.txt", "vocab.txt", "bpe.codes", "dict.txt", "source.spm", "target.spm"),
    *("target_vocab.json", "vocab-src.json", "vocab-tgt.json", "entity_vocab.json", "normalizer.json"),
    *("emoji.json", "byte_maps.json", "word_shape.json", "word_pronunciation.json", "prophetnet.tokenizer"),
)
"""The other vocabulary files of transformers' classes."""
VARIANTS = re.compile(r"[^/]+\.tiktoken|tokenizer\.model\.v\w+|tokenizer\.[\d.]+\.json")
TEMPLATE_FOLDER = "additional_chat_templates"
WEIGHTS = (".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".pkl", ".h5", ".msgpack", ".onnx", ".ot", ".gguf")

MAX_DEPTH = 3
USUAL_SUBFOLDERS = ("tokenizer", "huggingface")
LISTED_CHOICES = 8


@cache
def usual_names() -> tuple[str, ...]:
    own = (name for family in families.FOLDER_FAMILIES for name in families.module(family).FILES)
    return tuple(dict.fromkeys((*SETTINGS, *COMPANIONS, *WHOLE, *PARTS, *own)))


def is_usual(name: str) -> bool:
    is_template = name.startswith(f"{TEMPLATE_FOLDER}/") and name.endswith(".jinja")
    return name in usual_names() or is_template or bool(VARIANTS.fullmatch(name))


def is_whole(name: str) -> bool:
    return name in WHOLE or bool(VARIANTS.fullmatch(name))


def is_vocabulary(name: str) -> bool:
    return is_usual(name) and name not in SETTINGS + COMPANIONS and "/" not in name


def tokenizer_subfolder(paths: Iterable[str], origin: str) -> str | None:
    """Which folder holds the tokenizer, given the relative paths of files. "" is the top one."""
    folders = {path.parent for path in map(PurePosixPath, paths) if is_vocabulary(path.name)}
    if not folders:
        return None
    depth = min(len(folder.parts) for folder in folders)
    nearest = ["/".join(folder.parts) for folder in folders if len(folder.parts) == depth]
    usual = [folder for folder in nearest if folder.rpartition("/")[2] in USUAL_SUBFOLDERS] or nearest
    if len({re.sub(r"(checkpoint|step|epoch|iter)[-_]?\d+", "", folder) for folder in usual}) > 1:
        raise several(origin, usual)
    return max(usual, key=lambda folder: [int(number) for number in re.findall(r"\d+", folder)])


def several(origin: str, choices: Collection[str]) -> InspectorError:
    listed = ", ".join(sorted(choices)[:LISTED_CHOICES]) + (", …" if len(choices) > LISTED_CHOICES else "")
    return InspectorError(f"{origin} holds {len(choices)} tokenizers: {listed}. Open one of them.")

"""Moonshot's Kimi: a rank file, with its special tokens in the configuration."""

from dataclasses import replace

from engine import options
from engine.errors import InspectorError
from engine.families import roles
from engine.files import Files
from engine.libraries.tiktoken import RankModel, library, parse_ranks, vocabulary_of
from engine.loading.chat_templates import read_templates
from engine.options import Settings
from engine.pipeline import Blueprint, Pipeline
from resources import table

RANKS, CONFIG = FILES = ("tiktoken.model", "tokenizer_config.json")
SAVED = (*FILES, "chat_template.jinja", "config.json", "generation_config.json")
RESERVED = 256
K2_RANKS = 163_584
K2_SURPLUS = 2
"""K2's class reserves two more ids, past the end of the model's embedding."""


def matches(files: Files) -> bool:
    if not files.has(RANKS) and b"tokenization_kimi" not in files.contents([CONFIG]).get(CONFIG, b""):
        return False
    config = files.json(CONFIG)
    code = str(config.get("auto_map", "tokenization_kimi"))
    return config.get("tokenizer_class") == "TikTokenTokenizer" and "tokenization_kimi" in code


def open(files: Files) -> Blueprint:
    files.require(FILES, "Kimi")
    config, origin = files.json(CONFIG), str(files.folder / RANKS)
    ranks = parse_ranks(files.read(RANKS), origin)
    specials = _specials(files, len(ranks))
    model = RankModel(
        ranks, specials, table("ranks")["patterns"]["kimi"], vocabulary_of(ranks, specials, origin)
    )
    declared = {
        role: specials[piece] for role, piece in roles.configured(config).items() if piece in specials
    }
    saved = files.contents(SAVED)

    def build(settings: Settings) -> Pipeline:
        return replace(model.pipeline(settings, declared), before=(), breaks_long_texts=True)

    return Blueprint(
        "Kimi",
        "Byte-level BPE",
        library(),
        (options.add_special(""), options.parse_special(default=True)),
        build,
        native_files=lambda _: saved,
        max_length=files.max_length(),
        chat_templates=read_templates(files),
    )


def _specials(files: Files, rank_count: int) -> dict[str, int]:
    ids = range(rank_count, rank_count + RESERVED + (K2_SURPLUS if rank_count == K2_RANKS else 0))
    try:
        added = files.json(CONFIG).get("added_tokens_decoder", {})
        names = {int(token_id): str(token["content"]) for token_id, token in added.items()}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InspectorError(
            f"added_tokens_decoder in {files.folder / CONFIG} is not tokens by id."
        ) from None
    if strays := sorted(set(names).difference(ids)):
        raise InspectorError(
            f"{CONFIG} and {RANKS} in {files.source} do not belong together: {RANKS} has {rank_count:,} "
            f"ranks, so no special token can have the id {strays[0]:,}. Is it cut short?"
        )
    return {names.get(token_id, f"<|reserved_token_{token_id}|>"): token_id for token_id in ids}

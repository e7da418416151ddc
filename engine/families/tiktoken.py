"""A tiktoken rank file: OpenAI's, Llama 3's, or one whose split pattern the user must choose."""

import codecs
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from typing import Any, NoReturn

from engine import options
from engine.errors import InspectorError
from engine.files import Files
from engine.libraries.tiktoken import RankModel, is_rank_file, library, parse_ranks, vocabulary_of
from engine.options import Option, Settings
from engine.pipeline import Blueprint, Pipeline
from resources import table


def matches(files: Files) -> bool:
    return is_rank_file(files.head(files.chosen))


def open(files: Files) -> Blueprint:
    assert files.chosen
    name, data = files.chosen, files.read(files.chosen)
    patterns, known = table("ranks")["patterns"], _recognise(data)
    ranks, specials, roles = parse_ranks(data, files.source), _specials(known), known.get("roles", {})
    vocabulary = vocabulary_of(ranks, specials, files.source)

    @lru_cache(maxsize=2)
    def model(pattern: str) -> RankModel:
        return RankModel(ranks, specials, patterns.get(pattern, pattern), vocabulary)

    def refuse(_: object) -> NoReturn:
        raise InspectorError(
            f"{files.name} is not a known rank file, and such files do not hold their split pattern. "
            f"Set the option pattern to one of {', '.join(patterns)}, or to a regular expression."
        )

    def build(settings: Settings) -> Pipeline:
        if not (pattern := known.get("pattern") or settings["pattern"]):
            return Pipeline(vocabulary, roles, encode=refuse, decode=model("r50k").decode)
        pipeline = model(pattern).pipeline(settings, roles)
        return replace(pipeline, breaks_long_texts=known.get("breaks_long_texts", False))

    return Blueprint(
        "tiktoken",
        "Byte-level BPE",
        library(),
        (
            options.add_special("BOS" if "BOS" in roles else ""),
            options.parse_special(default=True, enabled=bool(specials)),
            Option(
                "pattern",
                "Split pattern",
                "How text is split before merging: a known pattern's name, or a regular expression.",
                default=known.get("pattern", ""),
                choices=tuple(patterns),
                open_ended=True,
                enabled=not known,
            ),
        ),
        build,
        native_files=lambda _: {name: data},
    )


def _recognise(data: bytes) -> dict[str, Any]:
    """The file's entry in the table of known ranks, whatever line ends it was saved with."""
    lines = data.removeprefix(codecs.BOM_UTF8).strip().replace(b"\r\n", b"\n")
    digests = sha256(lines).hexdigest(), sha256(lines + b"\n").hexdigest()
    return next((entry for entry in table("ranks")["known"].values() if entry["sha256"] in digests), {})


def _specials(known: dict[str, Any]) -> dict[str, int]:
    specials: dict[str, int] = dict(known.get("specials", {}))
    if reserved := known.get("reserved"):
        ids = range(reserved["first"], reserved["first"] + reserved["count"])
        unnamed = sorted(set(ids).difference(specials.values()))
        specials |= {reserved["name"].format(number): token_id for number, token_id in enumerate(unnamed)}
    return specials

"""The tokenizer in a GGUF model, as llama.cpp reads it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import NoReturn

import numpy as np


from engine import chat_templates, options
from engine.alignment.blocks import OVERLAP_BYTES
from engine.arrays import Ids
from engine.encoding import Encoding, Note
from engine.errors import InspectorError, library_errors
from engine.families.gguf.description import Description
from engine.families.gguf.header import MAGIC, Header
from engine.families.gguf.locating import looks_secondary, tokenizer_header
from engine.families.gguf.models import LONGEST_WORD_CHARS, Model, model_of
from engine.families.gguf.partition import Partition, encode
from engine.families.gguf.schemes import Scheme, known_schemes
from engine.families.gguf.vocabulary import vocabulary_of
from engine.files import Files
from engine.loading.local_models import ollama_name
from engine.options import Option, Settings
from engine.pipeline import Blueprint, Pipeline
from engine.vocabulary import Kind, Scores

TEMPLATE_KEY = "tokenizer.chat_template"


def matches(files: Files) -> bool:
    head = files.head(files.chosen)
    # A text may begin with these four letters too, but has no NUL in the version that follows.
    if not files.chosen or not head.startswith(MAGIC) or b"\0" not in head[4:8]:
        return False
    # A folder that holds one model is not ambiguous for holding it in several files.
    return files.source.endswith(files.chosen) or not looks_secondary(files.chosen)


def header_of(files: Files) -> Header:
    """The model's metadata, and the size of its embedding."""
    assert files.chosen
    return tokenizer_header(files.folder / files.chosen)


def open(files: Files) -> Blueprint:
    header = header_of(files)
    description = Description(header)
    model = lru_cache(maxsize=2)(partial(model_of, description))
    partition = cache(partial(Partition, description))
    first_model = model(description.scheme or Scheme())
    before, after = description.frame
    has_space_prefix = description.flag("add_space_prefix")

    def merge_ranks() -> Scores:
        ranks = first_model.vocabulary.scores
        assert ranks is not None
        return ranks

    vocabulary = vocabulary_of(description, merge_ranks)

    def decode(ids: Ids) -> str:
        text = vocabulary.spell(ids).decode(errors="replace")
        return text.removeprefix(" ") if has_space_prefix else text

    def refuse(_: object) -> NoReturn:
        raise InspectorError(
            f"{files.name} {_pre_problem(description)}, so how it splits text is not known. Set the option "
            "pattern to the name that its model goes by in llama.cpp, such as llama-bpe, qwen2 or gpt-2, or "
            "to a regular expression."
        )

    def build(settings: Settings) -> Pipeline:
        waiting = Pipeline(vocabulary, description.roles, refuse, decode)
        if settings["add_special"]:
            waiting = replace(waiting, before=before, after=after)
        if not (scheme := description.scheme or _chosen_scheme(settings["pattern"])):
            return waiting
        splitter: Model = model(scheme)
        specials = partition(settings["parse_special"])
        # A pattern of the user's own may look any distance ahead or behind.
        is_local = scheme in (description.scheme, *known_schemes().values())
        return replace(
            waiting,
            encode=partial(encode, partition=specials, model=splitter, vocabulary=vocabulary),
            cuts=splitter.cuts if is_local and specials.longest_bytes <= OVERLAP_BYTES // 4 else None,
            notes=tuple(_notes(description, settings["pattern"])),
            review=_overlong_words if description.model == "bert" else None,
            model=splitter,
        )

    return Blueprint(
        "GGUF",
        f"Byte-level {first_model.algorithm}" if description.is_byte_level else first_model.algorithm,
        first_model.library,
        (
            options.add_special(" and ".join(vocabulary.pieces[token_id] for token_id in before + after)),
            options.parse_special(default=True, enabled=bool(vocabulary.special_ids)),
            _pattern_option(description),
        ),
        build,
        native_files=None,
        max_length=header.get(f"{header.get('general.architecture', '')}.context_length", 0) or None,
        chat_templates=_templates(header),
        name=_model_name(header),
    )


def _pattern_option(description: Description) -> Option:
    return Option(
        "pattern",
        "Split pattern",
        "How text is split before merging: a name from llama.cpp, or a regular expression.",
        default=description.pre if description.scheme and description.has_merges else "",
        choices=tuple(sorted(name for name, scheme in known_schemes().items() if not scheme.spells_text)),
        open_ended=True,
        enabled=not description.scheme,
    )


def _chosen_scheme(pattern: str) -> Scheme | None:
    from tokenizers import Regex

    if not pattern or pattern in known_schemes():
        return known_schemes().get(pattern)
    if re.fullmatch(r"[\w.-]+", pattern):
        raise InspectorError(f"No split pattern is called {pattern}. Known: {', '.join(known_schemes())}.")
    with library_errors("The split pattern is not a valid regular expression"):
        Regex(pattern)
    return Scheme((pattern,))


def _pre_problem(description: Description) -> str:
    if not description.pre:
        return "names no pre-tokenizer (tokenizer.ggml.pre)"
    return f"names the unknown pre-tokenizer {description.pre!r}"


def _notes(description: Description, pattern: str) -> Iterator[Note]:
    if not description.scheme:
        yield Note(
            f"Unverified: the file {_pre_problem(description)}. These ids follow your choice, {pattern}."
        )
    if repeats := len(description.pieces) - len(description.ids):
        yield Note(f"The file repeats {repeats:,} of its tokens, so llama.cpp refuses to load it.")


def _overlong_words(encoding: Encoding) -> list[Note]:
    long = np.flatnonzero(encoding.ends - encoding.starts > LONGEST_WORD_CHARS).tolist()
    message = f"A word of over {LONGEST_WORD_CHARS:,} characters is unknown here. llama.cpp may split it."
    return [Note(message, range(i, i + 1)) for i in long if encoding.token(i).kind is Kind.UNKNOWN][:1]


def _templates(header: Header) -> dict[str, str]:
    keys = (key for key in header.metadata if key == TEMPLATE_KEY or key.startswith(f"{TEMPLATE_KEY}."))
    return {key[len(TEMPLATE_KEY) + 1 :] or chat_templates.DEFAULT: header.get(key, "") for key in keys}


def _model_name(header: Header) -> str:
    """For a file whose own name says nothing, such as one of Ollama's blobs."""
    if header.path.suffix.lower() == ".gguf":
        return header.path.name
    return ollama_name(header.path) or header.get("general.name", "")

"""The tokenizer in a GGUF model, as llama.cpp reads it."""

from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import NoReturn

from engine import options
from engine.alignment.cuts import LONGEST_CROSSING_BYTES
from engine.arrays import Ids
from engine.families.gguf import choices
from engine.families.gguf.description import Description
from engine.families.gguf.encoder import Encoder, plain_fast_path
from engine.families.gguf.header import MAGIC, Header
from engine.families.gguf.locating import looks_secondary, tokenizer_header
from engine.families.gguf.models import model_of
from engine.families.gguf.partition import Partition
from engine.families.gguf.schemes import Scheme, known_schemes
from engine.families.gguf.vocabulary import vocabulary_of
from engine.files import Files
from engine.loading import chat_templates
from engine.loading.local_models import ollama_name
from engine.options import Settings
from engine.pipeline import Blueprint, Pipeline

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
    fast_path = lru_cache(maxsize=2)(plain_fast_path)
    partition = cache(partial(Partition, description))
    first_model = model(description.scheme or Scheme(), False)
    before, after = description.frame
    has_space_prefix = description.flag("add_space_prefix")
    vocabulary = vocabulary_of(description)

    def decode(ids: Ids) -> str:
        text = vocabulary.spell(ids).decode(errors="replace")
        return text.removeprefix(" ") if has_space_prefix else text

    def refuse(_: object) -> NoReturn:
        raise choices.pattern_needed(description, files.name)

    def build(settings: Settings) -> Pipeline:
        framed = Pipeline(vocabulary, description.roles, refuse, decode)
        if settings["add_special"]:
            framed = replace(framed, before=before, after=after)
        if not (scheme := description.scheme or choices.chosen_scheme(settings["pattern"])):
            return framed
        may_differ = choices.builds_differ(description, scheme)
        is_later = may_differ and settings["later_rules"]
        splitter = model(scheme, is_later)
        specials = partition(settings["parse_special"])
        encoder, fast = Encoder(specials, splitter, vocabulary), fast_path(splitter, scheme)
        # A pattern of the user's own may look any distance ahead or behind.
        is_local = scheme in (description.scheme, *known_schemes().values())
        return replace(
            framed,
            encode=encoder.encode,
            encode_batch=encoder.encode_batch,
            fast_path=fast and encoder.fast_path(fast),
            cuts=splitter.cuts if is_local and specials.longest_bytes <= LONGEST_CROSSING_BYTES else None,
            notes=tuple(choices.notes(description, settings["pattern"])),
            review=partial(
                choices.review, description=description, offers_later_rules=may_differ and not is_later
            ),
            is_verbatim=description.is_byte_level and not has_space_prefix,
            model=splitter,
        )

    return Blueprint(
        "GGUF",
        f"Byte-level {first_model.algorithm}" if description.is_byte_level else first_model.algorithm,
        first_model.library,
        (
            options.add_special(" and ".join(vocabulary.pieces[token_id] for token_id in before + after)),
            options.parse_special(default=True, enabled=bool(vocabulary.special_ids)),
            choices.pattern_option(description),
            choices.later_rules_option(description),
        ),
        build,
        native_files=None,
        max_length=header.get(f"{header.get('general.architecture', '')}.context_length", 0) or None,
        chat_templates=_templates(header),
        name=_model_name(header),
    )


def _templates(header: Header) -> dict[str, str]:
    keys = (key for key in header.metadata if key == TEMPLATE_KEY or key.startswith(f"{TEMPLATE_KEY}."))
    return {key[len(TEMPLATE_KEY) + 1 :] or chat_templates.DEFAULT: header.get(key, "") for key in keys}


def _model_name(header: Header) -> str:
    """For a file whose own name says nothing, such as one of Ollama's blobs."""
    if header.path.suffix.lower() == ".gguf":
        return header.path.name
    return ollama_name(header.path) or header.get("general.name", "")

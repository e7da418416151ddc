"""A folder as `AutoTokenizer.from_pretrained` reads it.

The host is asked once for the `tokenizers` pipeline that the folder resolves to, and the answer is
cached. A class that is more than such a pipeline stays in the host.
"""

import codecs
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache as once
from functools import lru_cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from engine import cache, options
from engine.errors import InspectorError
from engine.families import roles, tekken, tokenizer_json
from engine.files import UNLIMITED_LENGTH, Files
from engine.host import JobFailed
from engine.host.staging import StagedFolder
from engine.libraries.hosted import HostedModel
from engine.loading import custom_code, diagnosis, layout, local
from engine.loading.chat_templates import read_templates, template_files
from engine.loading.readings import Refused
from engine.options import Option, Settings
from engine.pipeline import Blueprint, Pipeline
from engine.version import VERSION
from engine.vocabulary import pieces_by_id

CONFIG, DOCUMENT = "tokenizer_config.json", "tokenizer.json"
PLAIN_CONFIG = b'{"tokenizer_class": "PreTrainedTokenizerFast"}'
"""Has transformers take a lone tokenizer.json as it stands."""
SHELF = "transformers"
PLAIN_CLASS = "TokenizersBackend"
MISTRAL_CLASS = "MistralCommonBackend"
"""It hands everything to mistral-common, as the Tekken family does."""
SWITCHES = {
    "legacy": (
        "Legacy",
        "Put a space before the text that follows each special token, as older versions did.",
    ),
    "add_prefix_space": (
        "Prefix space",
        "Put a space before the text, so that its first word is like any other.",
    ),
}


@dataclass(frozen=True)
class Description:
    """The host's answer."""

    library: str
    class_name: str
    document: bytes
    """Empty for a class that is more than a pipeline."""
    config: Mapping[str, Any] = field(default_factory=dict)
    parses_special: bool = True
    switches: Mapping[str, tuple[bool, bool]] = field(default_factory=dict)
    """The value of each, and whether it has any effect."""
    max_length: float = UNLIMITED_LENGTH


def matches(files: Files) -> bool:
    return any(map(files.has, layout.DESCRIPTIONS))


def open(files: Files, python: Path | None = None) -> Blueprint:
    """With another interpreter than the app's, its libraries make every id, and nothing is cached."""
    folder = _Folder(files, python)
    description = folder.describe({})
    if description.class_name == MISTRAL_CLASS:
        return tekken.open(replace(files, chosen="tekken.json"))
    class_options = tuple(
        Option(name, *SWITCHES[name], default, enabled=has_effect)
        for name, (default, has_effect) in description.switches.items()
    )
    length = description.max_length
    own_limit = length if type(length) is int and length < UNLIMITED_LENGTH else None
    blueprint_of = _resolved if description.document else _hosted
    blueprint = blueprint_of(folder, description, class_options)
    return replace(
        blueprint,
        options=tuple(
            replace(option, default=description.parses_special) if option.name == "parse_special" else option
            for option in blueprint.options
        ),
        max_length=blueprint.max_length or own_limit,
    )


def _resolved(folder: "_Folder", description: Description, class_options: tuple[Option, ...]) -> Blueprint:
    files = folder.files

    def resolve(settings: Settings) -> tokenizer_json.Resolved:
        overrides = _overrides(class_options, settings)
        variant = folder.describe(overrides) if overrides else description
        config = {**files.json(CONFIG), **variant.config}
        is_own = variant.class_name != PLAIN_CLASS and not overrides and not custom_code.entry_point(files)
        own_class = variant.class_name if is_own else ""
        return tokenizer_json.Resolved(
            variant.document, roles.configured(variant.config), config, exact_scores=True, own_class=own_class
        )

    return tokenizer_json.blueprint(
        files,
        resolve,
        library=description.library,
        class_options=class_options,
        max_length=files.max_length(),
        chat_templates=read_templates(files),
    )


def _hosted(folder: "_Folder", description: Description, class_options: tuple[Option, ...]) -> Blueprint:
    files, staged, pieces = folder.files, folder.stage(), roles.configured(description.config)

    @lru_cache(maxsize=4)
    def model_for(**overrides: bool) -> HostedModel:
        return HostedModel(staged, overrides, files.source, pieces.get("UNK"))

    def build(settings: Settings) -> Pipeline:
        model = model_for(**_overrides(class_options, settings))
        return Pipeline(
            model.vocabulary,
            declared,
            partial(
                model.encode, add_special=settings["add_special"], parse_special=settings["parse_special"]
            ),
            model.decode,
            corrected_roles=roles.corrections(declared, len(model.vocabulary), files, settings),
            pads_left=description.config["padding_side"] == "left",
            model=model,
        )

    vocabulary = model_for().vocabulary
    declared = {
        role: vocabulary.id_of(piece) for role, piece in pieces.items() if piece in vocabulary.ids_by_piece
    }
    sample = model_for().encode(b"a", add_special=True, parse_special=description.parses_special)
    added = [vocabulary.pieces[token_id] for token_id in sample.ids[sample.inserted]]
    saved = folder.contents | template_files(files)
    return Blueprint(
        "Hugging Face",
        description.class_name,
        description.library,
        (
            options.add_special(" and ".join(piece for piece in added if piece.strip("▁Ġ"))),
            options.parse_special(default=True),
            *class_options,
            *roles.correction_options(declared, files),
        ),
        build,
        native_files=lambda _: saved,
        max_length=files.max_length(),
        chat_templates=read_templates(files),
    )


def _overrides(class_options: tuple[Option, ...], settings: Settings) -> dict[str, bool]:
    changed = (
        option for option in class_options if option.enabled and settings[option.name] != option.default
    )
    return {option.name: settings[option.name] for option in changed}


class _Folder:
    """The files that transformers gets, and what it makes of them."""

    def __init__(self, files: Files, python: Path | None) -> None:
        self.files, self._python = files, python
        self._staged: StagedFolder | None = None
        self._name = "tokenizer" if Path(files.source).is_absolute() else "/".join(files.name.split("/")[:2])
        names = [name for name in local.usual_files(files.folder) if name not in layout.COMPANIONS]
        self.contents = files.contents(names)
        if files.chosen:
            self.contents = {DOCUMENT: files.read(files.chosen), CONFIG: PLAIN_CONFIG}
        if "auto_map" in (model := files.json("config.json")):
            # That is the model's code, which a tokenizer has no need to run.
            del model["auto_map"]
            self.contents["config.json"] = json.dumps(model).encode()
        self._trusted = bool(agreed := custom_code.agreed_files(files))
        self.contents |= agreed
        for name, data in self.contents.items():
            if name.endswith((".json", ".txt")):
                self.contents[name] = data.removeprefix(codecs.BOM_UTF8)
        self._digest = cache.digest(_versions(), self._name, cache.digest_of_files(self.contents))

    def stage(self) -> StagedFolder:
        self._staged = self._staged or StagedFolder(
            self._name, self.contents, trusted=self._trusted, python=self._python
        )
        return self._staged

    def describe(self, overrides: Settings) -> Description:
        key = cache.digest(self._digest, json.dumps(overrides))
        record = self._ask(overrides) if self._python else cache.recall(SHELF, key)
        if not record:
            cache.keep(SHELF, key, record := self._ask(overrides))
        head, _, document = record.partition(b"\n")
        return Description(document=document, **json.loads(head))

    def _ask(self, overrides: Settings) -> bytes:
        """One line of JSON, and then the document, which is thus not parsed twice."""
        self._refuse_what_transformers_mishandles()
        staged, self._staged = self.stage(), None
        try:
            answer = staged.ask("describe", overrides, resolve=not self._python)
        except InspectorError as error:
            staged.close()
            raise self._refusal(error) if isinstance(error, JobFailed) else error from None
        if (document := answer.pop("document")) or answer["class_name"] == MISTRAL_CLASS:
            staged.close()
        else:
            self._staged = staged
        return f"{json.dumps(answer)}\n{document or ''}".encode()

    def _refuse_what_transformers_mishandles(self) -> None:
        """It takes an empty merges.txt for a model with no merges, and walks every id up to the highest."""
        files = self.files
        if not files.has(DOCUMENT):
            diagnosis.refuse_damaged(files, ["merges.txt"])
        name = DOCUMENT if files.has(DOCUMENT) else "vocab.json"
        match files.json(name):
            case {"model": {"vocab": dict(ids)}} | ids:
                numbered = {piece: token_id for piece, token_id in ids.items() if type(token_id) is int}
                pieces_by_id(numbered, str(files.folder / name))

    def _refusal(self, error: JobFailed) -> Refused:
        source, names = self.files.source, set(self.contents)
        if not self._trusted and not any(map(layout.is_vocabulary, names)):
            return Refused(
                f"{source} holds configuration but no vocabulary. Add the model's tokenizer.json, "
                "tokenizer.model, vocab.txt, or vocab.json and merges.txt."
            )
        if DOCUMENT not in names and len(missing := {"vocab.json", "merges.txt"} - names) == 1:
            return Refused(f"{missing.pop()} may be missing from {source}. transformers says: {error}")
        if "Merges text file invalid" in str(error):
            return Refused(
                f"merges.txt in {source} has a line that is not two pieces with one space between. "
                f"Remove any blank lines, and spaces at the ends of lines. transformers says: {error}"
            )
        return Refused(f"transformers cannot open {source}. {error.kind}: {error}")


@once
def _versions() -> str:
    return " ".join((VERSION, *map(metadata.version, ("transformers", "tokenizers"))))

"""One more reading of any tokenizer: by the libraries in a Python of the user's choice."""

import os
import shutil
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from engine.alignment.tokens import Tokens
from engine.errors import InspectorError
from engine.loading.readings import TRANSFORMERS, Reading
from engine.pipeline import Blueprint, Pipeline

PREFIX = "python:"
IN_A_FOLDER = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe", "python", "python3")
PROBE_SECONDS = 30
MAX_TEXT_BYTES = 10_000_000
"""transformers gets the text in one call, which takes many times its size in memory."""
LIBRARIES = {
    TRANSFORMERS: ("transformers", "tokenizers"),
    "tokenizer_json": ("transformers", "tokenizers"),
    "glm": ("icetk", "sentencepiece"),
    "sentencepiece": ("sentencepiece",),
}
"""For each family that can be read elsewhere, the library that does it and those that it relies on."""


@dataclass(frozen=True)
class Environment:
    python: Path
    versions: dict[str, str]
    """Of Python, and of those libraries that it has."""

    def label(self, family: str) -> str:
        names = (name for name in (*LIBRARIES[family], "Python") if name in self.versions)
        return ", ".join(f"{name} {self.versions[name]}" for name in names)


def reading_in(python: str | os.PathLike[str]) -> str:
    """The name of the reading, for `load`."""
    return PREFIX + os.fspath(python)


def open(possible: list[Reading], name: str) -> tuple[Reading, Blueprint]:
    """The first of the `possible` readings that the interpreter in `name` has the library for."""
    readable = [reading for reading in possible if reading.family in LIBRARIES]
    if not readable:
        raise InspectorError(
            f"{possible[0].files.name} cannot be read in another Python. That takes a Hugging Face folder or "
            "tokenizer.json, a SentencePiece model or icetk's model. For anything else, paste its ids."
        )
    environment = examine(interpreter(name.removeprefix(PREFIX)))
    # Whoever has transformers loads the whole folder with it, and not one of its files.
    for reading in sorted(readable, key=lambda reading: reading.family != TRANSFORMERS):
        if LIBRARIES[reading.family][0] in environment.versions:
            blueprint = replace(_open(reading, environment.python), library=environment.label(reading.family))
            return replace(reading, name=reading_in(environment.python)), blueprint
    wanted = " or ".join(dict.fromkeys(LIBRARIES[reading.family][0] for reading in readable))
    raise InspectorError(
        f"{environment.python} has no {wanted}, which {readable[0].files.name} needs. "
        "Choose the Python that you run this tokenizer with."
    )


def interpreter(text: str) -> Path:
    """From its path, its environment's folder or its command's name."""
    # Links are not followed: the target of a virtual environment's Python knows nothing of its packages.
    path = Path(os.path.expanduser(text := text.strip().strip('"'))).absolute()  # noqa: PTH111
    candidates = [*(str(path / name) for name in IN_A_FOLDER), str(path), text] if text else []
    if found := next(filter(None, map(shutil.which, candidates)), None):
        return Path(found).absolute()
    raise InspectorError(
        f"{text or 'Nothing'} is not a Python interpreter. Give the path of one, or the folder of its "
        'environment. There, python -c "import sys; print(sys.executable)" prints it.'
    )


def examine(python: Path) -> Environment:
    from engine.host import Host, HostFailed

    names = sorted({name for names in LIBRARIES.values() for name in names})
    try:
        with Host(python) as host:
            return Environment(
                python, host.ask("environment.versions", time_limit=PROBE_SECONDS, names=names)
            )
    except HostFailed as error:
        raise InspectorError(f"{python} does not answer as Python 3.9 or later does. {error}") from None


def _open(reading: Reading, python: Path) -> Blueprint:
    from engine.families import glm, sentencepiece, transformers
    from engine.libraries.hosted_sentencepiece import HostedSentencePiece

    if reading.family in ("glm", "sentencepiece"):
        open_family = glm.open if reading.family == "glm" else sentencepiece.open
        return open_family(reading.files, partial(HostedSentencePiece, python, LIBRARIES[reading.family][0]))
    blueprint = transformers.open(reading.files, python)
    return replace(blueprint, build=lambda settings: _limited(blueprint.build(settings)))


def _limited(pipeline: Pipeline) -> Pipeline:
    def encode(source: bytes) -> Tokens:
        if len(source) > MAX_TEXT_BYTES:
            raise InspectorError(
                f"Another Python's transformers takes at most {MAX_TEXT_BYTES // 10**6} MB. Shorten the text."
            )
        return pipeline.encode(source)

    return replace(pipeline, encode=encode)

"""What a GGUF leaves open: the options for it, and what the user is told about it."""

import re
from collections.abc import Iterator

import numpy as np
import regex

from engine.encoding import Encoding, Note
from engine.errors import InspectorError, library_errors
from engine.families.gguf.description import Description
from engine.families.gguf.models import LONGEST_WORD_CHARS
from engine.families.gguf.schemes import Scheme, known_schemes
from engine.options import Option
from engine.vocabulary import Kind

TESTED_BUILD = "b9222"
MARKS_SOUGHT_IN_BYTES = 200_000


def pattern_option(description: Description) -> Option:
    return Option(
        "pattern",
        "Split pattern",
        "How text is split before merging: a name from llama.cpp, or a regular expression.",
        default=description.pre if description.scheme and description.has_merges else "",
        choices=tuple(sorted(name for name, scheme in known_schemes().items() if not scheme.spells_text)),
        open_ended=True,
        enabled=not description.scheme,
    )


def later_rules_option(description: Description) -> Option:
    return Option(
        "later_rules",
        "Later llama.cpp",
        f"Follow the changes that llama.cpp made after build {TESTED_BUILD}, above all for combining marks.",
        default=False,
        enabled=not description.scheme or builds_differ(description, description.scheme),
    )


def builds_differ(description: Description, scheme: Scheme) -> bool:
    return description.model == "bert" or bool(scheme.later_patterns)


def chosen_scheme(pattern: str) -> Scheme | None:
    from tokenizers import Regex

    if not pattern or pattern in known_schemes():
        return known_schemes().get(pattern)
    if re.fullmatch(r"[\w.-]+", pattern):
        raise InspectorError(f"No split pattern is called {pattern}. Known: {', '.join(known_schemes())}.")
    with library_errors("The split pattern is not a valid regular expression"):
        Regex(pattern)
    return Scheme((pattern,))


def pattern_needed(description: Description, name: str) -> InspectorError:
    return InspectorError(
        f"{name} {_pre_problem(description)}, so how it splits text is not known. Set the option pattern "
        "to the name that its model goes by in llama.cpp, such as llama-bpe, qwen2 or gpt-2, or to a "
        "regular expression."
    )


def notes(description: Description, pattern: str) -> Iterator[Note]:
    if not description.scheme:
        yield Note(
            f"Unverified: the file {_pre_problem(description)}. These ids follow your choice, {pattern}."
        )
    if repeats := len(description.pieces) - len(description.ids):
        yield Note(f"The file repeats {repeats:,} of its tokens, so llama.cpp refuses to load it.")


def review(encoding: Encoding, description: Description, offers_later_rules: bool) -> list[Note]:
    marks = _combining_marks(encoding) if offers_later_rules else []
    return marks + (_overlong_words(encoding) if description.model == "bert" else [])


def _pre_problem(description: Description) -> str:
    if not description.pre:
        return "names no pre-tokenizer (tokenizer.ggml.pre)"
    return f"names the unknown pre-tokenizer {description.pre!r}"


def _combining_marks(encoding: Encoding) -> list[Note]:
    beginning = encoding.source[:MARKS_SOUGHT_IN_BYTES].decode(errors="ignore")
    if not (mark := regex.search(r"\p{M}", beginning)):
        return []
    byte_start = len(beginning[: mark.start()].encode())
    message = (
        f"llama.cpp's builds differ on combining marks, which this text has. These ids are {TESTED_BUILD}'s."
    )
    tokens = encoding.tokens_in(byte_start, byte_start + 1)
    return [Note(message, tokens or None, {"later_rules": True}, "Follow later builds")]


def _overlong_words(encoding: Encoding) -> list[Note]:
    long = np.flatnonzero(encoding.ends - encoding.starts > LONGEST_WORD_CHARS).tolist()
    message = f"A word of over {LONGEST_WORD_CHARS:,} characters is unknown here. llama.cpp may split it."
    return [Note(message, range(i, i + 1)) for i in long if encoding.token(i).kind is Kind.UNKNOWN][:1]

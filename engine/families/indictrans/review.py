"""Where the languages, the text and the model do not fit each other."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import regex

from engine.encoding import Encoding, Note
from engine.families.indictrans.languages import DEVANAGARI, LANGUAGES, SCRIPTS, Coverage, Direction, Language
from engine.families.indictrans.settings import LANGUAGE_OPTIONS, SOURCE, TARGET, Choice
from engine.options import Value

SAMPLE_BYTES = 8000
LEAST_SHARE = 0.2
"""Of a text's letters, for it to count as written in a script. Indic text is full of English words."""
LETTERS = {script: regex.compile(rf"\p{{Script={script}}}") for script in SCRIPTS}
NOT_PROSE = regex.compile(r"(?<!\S)[^\s/@#]*+[/@#]\S*|[^\p{L}\p{M}]")
"""Addresses and handles are Latin in any language."""


def direction_notes(choice: Choice, coverage: Coverage, tags: Mapping[str, int]) -> Iterator[Note]:
    if not coverage.has(choice.direction):
        nearest = coverage.nearest(choice.direction)
        message = f"This model translates {coverage.description}, not {_from_to(choice.direction)}."
        yield Note(message, None, nearest._asdict(), f"Translate {_from_to(nearest)}")
    for tag in dict.fromkeys(choice.direction):
        if choice.is_source and tag not in tags:
            yield Note(f"The tag {tag} is not in dict.SRC.json, so the model gets <unk> in its place.")


def review(encoding: Encoding, chosen: Choice, coverage: Coverage, tags: Mapping[str, int]) -> list[Note]:
    choice, pasted = chosen.following(encoding.source)
    notes = []
    if choice != chosen:
        remedy: dict[str, Value] = {**choice.direction._asdict()}
        offered = (*LANGUAGES, *tags, *choice.extra_tags)
        if new_tags := [tag for tag in dict.fromkeys(choice.direction) if tag not in offered]:
            remedy["extra_tags"] = (*choice.extra_tags, *new_tags)
        message = f"The text begins with its own tags, so it is encoded {_from_to(choice.direction)}."
        notes.append(Note(message, range(2), remedy, "Use these languages", automatic=True))
        notes.extend(direction_notes(choice, coverage, tags))
    start = pasted.byte_end if pasted else 0
    sample = encoding.source[start : start + SAMPLE_BYTES].decode(errors="ignore")
    return [*notes, *_script_notes(NOT_PROSE.sub("", sample), choice, coverage, is_tagged=bool(pasted))]


def _script_notes(letters: str, choice: Choice, coverage: Coverage, *, is_tagged: bool) -> Iterator[Note]:
    language = choice.language
    if not letters or language.script not in SCRIPTS:
        return
    shares = {script: len(pattern.findall(letters)) / len(letters) for script, pattern in LETTERS.items()}
    if shares[language.script] >= LEAST_SHARE:
        if not choice.preprocess and language.is_transliterated and language.script != DEVANAGARI:
            message = f"The model reads {language.label} in Devanagari, which only preprocessing makes of it."
            yield Note(message, None, {"preprocess": True}, "Preprocess")
        return

    script = max(shares, key=shares.__getitem__)
    expected = f"{language.label} is written in the {SCRIPTS[language.script]['name']} script"
    looks_preprocessed = script == DEVANAGARI and language.is_transliterated
    if shares[script] < LEAST_SHARE:
        yield Note(f"{expected}, and this text is in none that IndicTrans2 reads.")
    elif not (looks_preprocessed and (is_tagged or not choice.preprocess)):
        note = Note(f"{expected}, but this text is in {SCRIPTS[script]['name']}.")
        # Tags in the text would overrule any remedy.
        yield note if is_tagged else _with_remedy(note, script, choice, coverage)


def _with_remedy(note: Note, script: str, choice: Choice, coverage: Coverage) -> Note:
    """Offer a language in that script, on this side of the model or else on the other."""
    chosen = (tag for tag in choice.direction if Language(tag).script == script)
    language = Language(next(chosen, SCRIPTS[script]["usual"]))
    for mode in (SOURCE, TARGET) if choice.is_source else (TARGET, SOURCE):
        option = LANGUAGE_OPTIONS[mode]
        if coverage.has(coverage.default._replace(**{option: language.tag})):
            remedy = {"mode": mode, option: language.tag}
            return replace(note, remedy=remedy, remedy_label=f"Read as {language.label} {mode}")
    return note


def _from_to(direction: Direction) -> str:
    return f"from {Language(direction.src_lang).label} to {Language(direction.tgt_lang).label}"

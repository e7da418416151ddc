"""Tokens that the vocabulary has twice, and ids that it gives twice."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from engine.check.report import Example, Finding, Outcome, Status
from engine.check.subject import Subject
from engine.check.wording import LISTED, listed, named, quoted
from engine.files import Files
from engine.libraries.byte_fallback import BYTE_PIECE
from engine.libraries.hosted import HostedModel
from engine.vocabulary import Kind, Vocabulary

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
DICTIONARIES = ("tokenizer.json", "vocab.json", "vocab.txt")
"""As AutoTokenizer prefers them."""


def nothing_is_duplicated(subject: Subject) -> Outcome:
    vocabulary, is_gguf = subject.vocabulary, subject.is_gguf
    entries = _stored_entries(subject) or list(_loaded_entries(vocabulary))
    findings = []
    if repeated := _groups(entries):
        which = _described(repeated, lambda piece, ids: f"{quoted(piece)} as {listed(list(map(str, ids)))}")
        consequence = (
            "llama.cpp refuses such a model."
            if is_gguf
            else "Text only ever gets one of the ids, and libraries may not pick the same."
        )
        findings.append(
            Finding(
                Status.FAIL if is_gguf else Status.WARN,
                f"A token is listed more than once: {which}. {consequence}",
                "Give each spare entry a name of its own, such as <unused_0>. Removing it would shift "
                "later ids.",
                Example.around("", next(iter(repeated))),
            )
        )
    if shared := _groups((token_id, piece) for piece, token_id in entries):
        which = _described(shared, lambda number, pieces: f"{listed(list(map(quoted, pieces)))} are {number}")
        findings.append(
            Finding(
                Status.FAIL,
                f"Different tokens have the same id: {which}. The model cannot tell them apart, and "
                "decoding turns one into the other.",
                "Give each token an id of its own, and see that the model's embedding has a row for it.",
                Example.around("", " ".join(next(iter(shared.values())))),
            )
        )
    if twins := list(_shadowed(vocabulary)):
        pairs = [f"{named(vocabulary, added)} and {named(vocabulary, own)}" for added, own in twins[:LISTED]]
        findings.append(
            Finding(
                Status.WARN,
                f"An added token spells the same text as an ordinary one: {listed(pairs, len(twins))}. The "
                "added one is matched first, so the model gets a new id for text that it already knew.",
                "Remove the added token.",
                subject.example_of(twins[0][0]),
            )
        )
    return Outcome(f"Compared {len(entries):,} entries by piece, by id and by their text.", findings)


def _groups(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """The keys that come with several different items."""
    firsts: dict[Key, Item] = {}
    others: dict[Key, list[Item]] = defaultdict(list)
    for key, item in pairs:
        if firsts.setdefault(key, item) != item:
            others[key].append(item)
    return {key: [firsts[key], *items] for key, items in others.items()}


def _described(groups: dict[Key, list[Item]], describe: Callable[[Key, list[Item]], str]) -> str:
    return listed([describe(*group) for group in islice(groups.items(), LISTED)], len(groups))


def _shadowed(vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    added = {vocabulary.spellings[token_id]: token_id for token_id in sorted(vocabulary.added_ids)}
    for token_id, spelling in enumerate(vocabulary.spellings):
        if (twin := added.get(spelling)) is not None and token_id not in vocabulary.added_ids:
            piece = vocabulary.pieces[token_id]
            is_other_use = BYTE_PIECE.fullmatch(piece) or piece.startswith("##") or piece.endswith("@@")
            if not is_other_use and piece != vocabulary.pieces[twin]:
                yield twin, token_id


def _loaded_entries(vocabulary: Vocabulary) -> Iterator[tuple[str, int]]:
    for token_id, piece in enumerate(vocabulary.pieces):
        # A rank file's stray byte is shown as an escape, which another token may spell in letters.
        if piece and not ("\\x" in piece and vocabulary.kinds[token_id] == Kind.BYTE.code):
            yield piece, token_id


def _stored_entries(subject: Subject) -> list[tuple[str, int]]:
    """Pieces with their ids as a file lists them. A library keeps one of each duplicate, without a word."""
    tokenizer, files = subject.tokenizer, subject.tokenizer.files
    if tokenizer.blueprint.family == "IndicTrans2":
        return _entries(files, "dict.TGT.json" if tokenizer.settings["mode"] == "target" else "dict.SRC.json")
    # Only the class knows what the files of a tokenizer that is code mean.
    if tokenizer.blueprint.family != "Hugging Face" or isinstance(tokenizer.pipeline.model, HostedModel):
        return []
    name = files.chosen or next(filter(files.has, DICTIONARIES), None)
    return _entries(files, name) if name else []


def _entries(files: Files, name: str) -> list[tuple[str, int]]:
    if name == "vocab.txt":
        lines = files.read(name).decode("utf-8-sig", "replace").split("\n")
        return [(line.rstrip("\r"), number) for number, line in enumerate(lines) if line.rstrip("\r")]
    # Objects become tuples of members, which keep a repeated key.
    members: Any = json.loads(files.read(name), object_pairs_hook=tuple)
    if isinstance(model := dict(members).get("model"), tuple):
        members = dict(model).get("vocab", ())
    # Unigram's is a list of pieces with their scores.
    if isinstance(members, list):
        return [(piece, number) for number, (piece, _) in enumerate(members)]
    return [(piece, token_id) for piece, token_id in members if type(token_id) is int]

"""Whether added and special tokens keep their ids, decode as they are spelled, and leave spaces alone."""

from collections.abc import Iterator

import numpy as np

from engine.check.report import Example, Finding, NotApplicable, Outcome, Status
from engine.check.subject import Subject
from engine.check.wording import LISTED, listed, listed_tokens, quoted
from engine.libraries.tokenizers import TokenizersModel
from engine.vocabulary import Kind
from engine.wording import counted

GAP = b"  "
"""Two spaces, since a tokenizer may put back one of its own after a special token."""


def added_tokens_behave(subject: Subject) -> Outcome:
    kinds = subject.vocabulary.kinds
    if not (ids := np.flatnonzero(np.isin(kinds, [Kind.SPECIAL.code, Kind.ADDED.code])).tolist()):
        raise NotApplicable("There are no added or special tokens.")
    findings = [*_renumbered(subject), *_garbled(subject, ids), *_swallowing(subject, ids)]
    return Outcome(f"Encoded and decoded {counted(len(ids), 'added or special token')}.", findings)


def _renumbered(subject: Subject) -> Iterator[Finding]:
    """`tokenizers` gives added tokens the next free ids, whatever ids the files state."""
    if not isinstance(subject.tokenizer.pipeline.model, TokenizersModel) or not subject.vocabulary.added_ids:
        return
    ids = subject.vocabulary.ids_by_piece
    for name, stated in _stated_ids(subject):
        if moved := [
            piece for piece, token_id in stated.items() if str(ids.get(piece, token_id)) != str(token_id)
        ]:
            changes = [f"{quoted(piece)} {ids[piece]} instead of {stated[piece]}" for piece in moved[:LISTED]]
            yield Finding(
                Status.FAIL,
                f"Added tokens do not get the ids that {name} states: {listed(changes, len(moved))}. A "
                "model that was trained with the stated ids gets the wrong tokens.",
                "Fill each gap below the stated ids with a placeholder token, or correct the stated ids.",
                subject.example_of(ids[moved[0]]),
            )
            return


def _stated_ids(subject: Subject) -> Iterator[tuple[str, dict[str, object]]]:
    files = subject.tokenizer.files
    if subject.tokenizer.blueprint.family != "Hugging Face":
        return
    name = files.chosen or "tokenizer.json"
    yield name, {token["content"]: token["id"] for token in files.json(name).get("added_tokens", ())}
    if not files.chosen:
        by_id = files.json("tokenizer_config.json").get("added_tokens_decoder") or {}
        yield "tokenizer_config.json", {token.get("content"): token_id for token_id, token in by_id.items()}
        yield "added_tokens.json", files.json("added_tokens.json")


def _garbled(subject: Subject, ids: list[int]) -> Iterator[Finding]:
    vocabulary, model = subject.vocabulary, subject.tokenizer.pipeline.model
    if not isinstance(model, TokenizersModel) or not model.stages.decoders:
        return
    # Our own decoding spells these tokens properly, so the library is asked.
    texts = model.backend.decode_batch([[token_id] for token_id in ids], skip_special_tokens=False)
    decoded = dict(zip(ids, texts, strict=True))
    if wrong := [i for i in ids if decoded[i].strip() != vocabulary.spellings[i].decode().strip()]:
        changes = [f"{quoted(vocabulary.pieces[i])} as {quoted(decoded[i])}" for i in wrong[:LISTED]]
        cause = (
            "reads their letters as stand-ins for bytes" if model.stages.is_byte_level else "rewrites them"
        )
        yield Finding(
            Status.WARN,
            f"The library decodes {listed(changes, len(wrong))}, because its decoder {cause}. The model's "
            "output is garbled wherever it writes such a token.",
            "Make it an ordinary token, with merges, instead of an added one. Or spell it in ASCII.",
            subject.example_of(wrong[0]),
        )


def _swallowing(subject: Subject, ids: list[int]) -> Iterator[Finding]:
    tokenizer, vocabulary = subject.parsing, subject.vocabulary
    # Where all runs of spaces collapse, no token is to blame.
    if b"a" + GAP + b"b" not in vocabulary.spell(tokenizer.encode(b"a" + GAP + b"b").ids):
        return
    spellings = [vocabulary.spellings[token_id] for token_id in ids]
    encoded = tokenizer.encode((GAP + b"a" + GAP).join([b"", *spellings, b""])).ids
    sides: dict[str, dict[int, None]] = {"before": {}, "after": {}}
    for index in np.flatnonzero(np.isin(encoded, ids)).tolist():
        token_id = int(encoded[index])
        # A mask stands for a word with its space, and takes that space by design.
        is_mask = token_id == subject.roles.get("MASK")
        if not is_mask and not vocabulary.spell(encoded[:index][-1:]).endswith(b" "):
            sides["before"][token_id] = None
        if not vocabulary.spell(encoded[index + 1 : index + 1 + len(GAP)]).startswith(GAP):
            sides["after"][token_id] = None
    for (side, swallowers), flag in zip(sides.items(), ("lstrip", "rstrip"), strict=True):
        if swallowers:
            piece, gap = vocabulary.spellings[next(iter(swallowers))].decode(), GAP.decode()
            before, after = ("one", f"{piece}{gap}two") if side == "before" else (f"one{gap}{piece}", "two")
            yield Finding(
                Status.WARN,
                f"Spaces and line breaks {side} {listed_tokens(vocabulary, list(swallowers))} are "
                "swallowed. The model never sees them, and they are missing from decoded text.",
                f"Unless the model was trained so, set {flag} to false for these tokens.",
                Example.around(before, gap, after, parse_special=True),
            )

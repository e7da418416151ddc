"""Whether every way to read a folder gives the same ids."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.check.report import Example, Finding, NotApplicable, Outcome, Status, Table
from engine.check.subject import Subject, encoding_with
from engine.check.wording import listed_tokens, pieces_of
from engine.compare import find_differences
from engine.compare.hard_texts import hard_texts
from engine.errors import ConsentNeeded, InspectorError
from engine.tokenizer import Tokenizer
from engine.wording import counted

ADVICE = (
    "Use one reading for both training and serving. To make the files agree, save the reading that the model "
    "was trained with, and ship only that."
)


def readings_agree(subject: Subject) -> Outcome:
    if not subject.other_readings:
        family = subject.tokenizer.blueprint.family
        raise NotApplicable(
            f"Any other reading is of a bare model file, which is only one step of a {family} tokenizer."
            if len(subject.tokenizer.readings) > 1
            else "These files have only one reading."
        )
    own = subject.parsing
    texts = hard_texts(own)
    findings, rows = [], []
    for name, other in subject.other_readings.items():
        try:
            if isinstance(other, InspectorError):
                raise other
            other = encoding_with(other, add_special=False, parse_special=True)
        except (NotApplicable, ConsentNeeded) as reason:
            rows.append([name, "not compared", str(reason)])
            continue
        except InspectorError as error:
            problem = f"The reading {name} does not open, so programs that rely on it fail. {error}"
            findings.append(Finding(Status.WARN, problem, "Download that file again, or remove it."))
            rows.append([name, "does not open", ""])
            continue
        differences = [found for text in texts if (found := _difference(own, other, text))]
        if differences:
            account, example = differences[0]
            share = f"{len(differences)} of {len(texts)} hard texts"
            problem = (
                f"{name} gives other ids on {share}, so the model's input depends on the program. {account}"
            )
            findings.append(Finding(Status.WARN, problem, ADVICE, example))
        if in_own_text := _difference(own, other, subject.text):
            account, example = in_own_text
            findings.append(
                Finding(Status.WARN, f"{name} gives other ids on your text. {account}", ADVICE, example)
            )
        findings += _frame_difference(own, other)
        on_own = "" if not subject.text else "differs" if in_own_text else "same ids"
        rows.append([name, f"{len(differences)} differ" if differences else "same ids", on_own])
    summary = f"Compared {own.reading} with {counted(len(rows), 'other reading')}, on {len(texts)} hard texts"
    return Outcome(
        summary + (" and yours." if subject.text else "."),
        findings,
        Table(["Reading", "Hard texts", "Your text"], rows),
    )


def _difference(own: Tokenizer, other: Tokenizer, text: bytes) -> tuple[str, Example] | None:
    """The first one in words, and where to see it."""
    ours, theirs = own.encode(text), other.encode(text)
    if np.array_equal(ours.ids, theirs.ids):
        return None
    # Readings whose ids are merely shifted cut the text alike, and differ from the first token on.
    first = next(iter(find_differences([ours, theirs])), None)
    here, there = first.tokens if first else (range(len(ours)), range(len(theirs)))
    example = Example.within(text, first.source if first else range(0))
    account = (
        f"In the example, {own.reading} has {pieces_of(ours, here)} where {other.reading} has "
        f"{pieces_of(theirs, there)}."
    )
    return account, replace(example, options={"parse_special": True}, other_reading=other.reading)


def _frame_difference(own: Tokenizer, other: Tokenizer) -> Iterator[Finding]:
    """A bare model leaves BOS and EOS to its caller, so only readings of one family are compared."""
    if own.blueprint.family != other.blueprint.family:
        return
    encodings = (each.with_options(add_special=True).encode(b"") for each in (own, other))
    ours, theirs = (
        listed_tokens(encoding.vocabulary, encoding.ids.tolist()) if len(encoding) else "nothing"
        for encoding in encodings
    )
    if ours != theirs:
        yield Finding(
            Status.WARN,
            f"{own.reading} adds {ours} to every text, and {other.reading} adds {theirs}.",
            "Make the post_processor in tokenizer.json agree with add_bos_token and add_eos_token in "
            "tokenizer_config.json.",
            Example(b"Hello", options={"add_special": True}, other_reading=other.reading),
        )

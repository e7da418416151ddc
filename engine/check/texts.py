"""Checks of what becomes of text: a round trip, the world's scripts, and numbers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, ranges_of
from engine.check.report import Example, Finding, Outcome, Status, Table
from engine.check.subject import Subject
from engine.check.wording import listed, quoted
from engine.encoding import Encoding
from engine.round_trip import first_departure
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind
from resources import table

LOST_SHARE = 0.2
BYTE_SHARE = 0.5
"""A script counts as lost, or as bytes, from these shares of its sample on. One rare letter does not."""
NUMBERS_OF_A_LENGTH = 40
NUMBER_LENGTHS = (2, 3, 4, 7, 10)


def round_trip_keeps_text(subject: Subject) -> Outcome:
    tokenizer, findings, rows = subject.bare, [], []

    def decoded(text: str) -> str:
        encoding = tokenizer.encode(text)
        keep = ~encoding.inserted | (encoding.vocabulary.kinds_of(encoding.ids) == Kind.BLANK.code)
        return tokenizer.decode(encoding.ids[keep])

    for loss in table("checks")["losses"]:
        # A space that every text gains at an end is a matter of blanks alone.
        trim = str if loss["name"] == "Blanks" else str.strip
        changed = [
            (probe, back)
            for probe in loss["probes"]
            if (back := trim(decoded("".join(probe)))) != "".join(probe)
        ]
        rows.append([loss["name"], "changed" if changed else "kept"])
        if changed:
            changes = listed(
                [f"{quoted(''.join(probe))} as {quoted(back)}" for probe, back in changed], most=3
            )
            problem = f"{loss['problem']} Decoding gives {changes}."
            findings.append(Finding(Status.WARN, problem, loss["fix"], Example.around(*changed[0][0])))
    if subject.text:
        findings += (own := list(_loss_in_own_text(tokenizer, subject.text)))
        rows.append(["Your text", "changed" if own else "kept"])
    changed_names = [name for name, fate in rows if fate != "kept"]
    summary = f"Changed: {', '.join(changed_names)}." if changed_names else "Every text comes back as it was."
    return Outcome(summary, findings, Table(["What", "Round trip"], rows))


def _loss_in_own_text(tokenizer: Tokenizer, text: bytes) -> Iterator[Finding]:
    if departure := first_departure(tokenizer, tokenizer.encode(text)):
        expected, back = (
            quoted(each.decode(errors="replace")) for each in (departure.expected, departure.decoded)
        )
        first = departure.expected.decode(errors="ignore")[:1]
        line = text.count(b"\n", 0, departure.byte_offset) + 1
        yield Finding(
            Status.WARN,
            f"Your text does not come back as it was. In line {line:,}, {expected} decodes as {back}.",
            "Where you need the exact text, cut it from the original by the tokens' spans instead of "
            "decoding.",
            Example.within(text, range(departure.byte_offset, departure.byte_offset + len(first.encode()))),
        )


@dataclass(frozen=True)
class _Script:
    name: str
    sample: str
    tokens: int
    lost: float
    """The share of the sample's bytes that is unknown or dropped. So too `in_bytes`."""
    in_bytes: float


def scripts_are_covered(subject: Subject) -> Outcome:
    scripts = [_script(subject.bare, *entry) for entry in table("checks")["scripts"]]
    lost = [script for script in scripts if script.lost >= LOST_SHARE]
    in_bytes = [script for script in scripts if script.in_bytes >= BYTE_SHARE and script not in lost]
    findings = []
    if lost:
        findings.append(
            Finding(
                Status.WARN,
                f"Text in {_names(lost)} becomes unknown tokens or is dropped, wholly or in part. The model "
                "can neither read nor write what is lost.",
                "For those languages, choose a model whose tokenizer covers them, or add tokens and train "
                "further.",
                Example.around("", max(lost, key=lambda script: script.lost).sample),
            )
        )
    if in_bytes:
        dearest = max(in_bytes, key=lambda script: script.tokens / len(script.sample))
        findings.append(
            Finding(
                Status.WARN,
                f"Text in {_names(in_bytes)} falls apart into bytes. Nothing is lost, but it fills the "
                f"context sooner and costs more: {dearest.name} takes "
                f"{dearest.tokens / len(dearest.sample):.1f} tokens a character.",
                "If you work in those languages, compare other tokenizers on a corpus of your own.",
                Example.around("", dearest.sample),
            )
        )
    rows = [
        [each.name, f"{each.tokens / len(each.sample):.2f}", f"{each.lost:.0%}", f"{each.in_bytes:.0%}"]
        for each in scripts
    ]
    covered = len(scripts) - len(lost) - len(in_bytes)
    return Outcome(
        f"{covered} of {len(scripts)} scripts have tokens of their own, judged by a few words of each.",
        findings,
        Table(["Script", "Tokens a character", "Unknown or dropped", "In bytes"], rows),
    )


def _script(tokenizer: Tokenizer, name: str, code: str, sample: str) -> _Script:
    # A translation model prepares a text by its language, whose tag ends in the script's code.
    tags = {
        option.name: tag
        for option in tokenizer.options
        if isinstance(option.choices, tuple) and not str(option.value).endswith(f"_{code}")
        for tag in option.choices
        if tag.endswith(f"_{code}")
    }
    encoding = tokenizer.with_options(**tags).encode(sample)
    kinds = encoding.vocabulary.kinds_of(encoding.ids)
    is_letter = np.frombuffer(encoding.source, np.uint8) != ord(" ")

    def share(tokens: Flags) -> float:
        if not encoding.aligned:
            return float(tokens.mean()) if len(tokens) else 0.0
        covered = ranges_of(encoding.starts[tokens], (encoding.ends - encoding.starts)[tokens])
        return float(is_letter[covered].sum() / is_letter.sum())

    known = share(kinds != Kind.UNKNOWN.code)
    return _Script(name, sample, int((~encoding.inserted).sum()), 1 - known, share(kinds == Kind.BYTE.code))


def _names(scripts: list[_Script]) -> str:
    return listed([script.name for script in scripts], most=len(scripts))


def digits_split_regularly(subject: Subject) -> Outcome:
    numbers = np.random.default_rng(0)
    splits: dict[int, dict[tuple[int, ...], list[str]]] = defaultdict(dict)
    for length in NUMBER_LENGTHS:
        for number in numbers.integers(10 ** (length - 1), 10**length, NUMBERS_OF_A_LENGTH).tolist():
            groups = _digit_groups(subject.bare.encode(f"is {number}"))
            if "".join(groups) != str(number):
                problem = f"The number {number} does not survive as digits, so the model cannot read it."
                fix = "Add the ten digits to the vocabulary, and train further."
                finding = Finding(Status.WARN, problem, fix, Example.around("is ", str(number)))
                return Outcome("Some digits have no token.", [finding])
            splits[length].setdefault(tuple(map(len, groups)), groups)

    shown = {length: ["|".join(groups) for groups in ways.values()] for length, ways in splits.items()}
    overview = Table(
        ["Digits", "Ways to split", "Examples"],
        [[str(n), str(len(s)), "  ".join(s[:3])] for n, s in shown.items()],
    )
    if not (irregular := [ways for ways in shown.values() if len(ways) > 1]):
        (sizes,) = splits[NUMBER_LENGTHS[-1]]
        side = "left" if sizes[0] >= sizes[-1] else "right"
        rule = (
            f"Digits go in groups of {max(sizes)}, from the {side}."
            if max(sizes) > 1
            else "Each digit is a token."
        )
        return Outcome(rule, table=overview)
    one, other = irregular[0][:2]
    finding = Finding(
        Status.WARN,
        f"Numbers of the same length split in different places, as in {one} and {other}. A digit's place "
        "value then does not follow from its token, which makes arithmetic harder to learn.",
        "For a trained model, put spaces or commas between digits where sums matter. For a new tokenizer, "
        "split digits in the pre-tokenizer, singly or in threes.",
        Example.around("Compare", f" {one} {other}".replace("|", "")),
    )
    return Outcome("Numbers split wherever the vocabulary happens to have a token.", [finding], overview)


def _digit_groups(encoding: Encoding) -> list[str]:
    spellings = (encoding.vocabulary.spellings[token_id].strip() for token_id in encoding.ids.tolist())
    return [spelling.decode() for spelling in spellings if spelling.isdigit()]

"""What a text loses when it is encoded and decoded again."""

from collections.abc import Iterator, Mapping
from typing import Any

from engine.check.report import Example, Finding, Outcome, Status, Table
from engine.check.subject import Subject
from engine.check.wording import listed, quoted
from engine.round_trip import decodable_ids, first_departure
from engine.tokenizer import Tokenizer
from resources import table


def round_trip_keeps_text(subject: Subject) -> Outcome:
    losses = {loss["name"]: list(_loss_in_probes(subject.bare, loss)) for loss in table("checks")["losses"]}
    if subject.text:
        losses["Your text"] = list(_loss_in_own_text(subject.bare, subject.text))
    changed = [name for name, findings in losses.items() if findings]
    return Outcome(
        f"Changed: {', '.join(changed)}." if changed else "Every text comes back as it was.",
        [finding for findings in losses.values() for finding in findings],
        Table(["What", "Round trip"], [[name, "changed" if name in changed else "kept"] for name in losses]),
    )


def _loss_in_probes(tokenizer: Tokenizer, loss: Mapping[str, Any]) -> Iterator[Finding]:
    """Each probe is a text in parts, as `Example.around` takes it."""
    changes, examples = [], []
    for probe in loss["probes"]:
        text = "".join(probe)
        back = tokenizer.decode(decodable_ids(tokenizer.encode(text)))
        # A space that every text gains at an end is a matter of blanks alone.
        if loss["name"] != "Blanks":
            back = back.strip()
        if back != text:
            changes.append(f"{quoted(text)} as {quoted(back)}")
            examples.append(Example.around(*probe))
    if changes:
        problem = f"{loss['problem']} Decoding gives {listed(changes, most=3)}."
        yield Finding(Status.WARN, problem, loss["fix"], examples[0])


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

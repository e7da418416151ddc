"""Whether the world's scripts have tokens of their own."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, ranges_of
from engine.check.report import Example, Finding, Outcome, Status, Table
from engine.check.subject import Subject
from engine.check.wording import listed
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind
from resources import table

LOST_SHARE = 0.2
BYTE_SHARE = 0.5
"""A script counts as lost, or as bytes, from these shares of its sample on. One rare letter does not."""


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

"""Whether numbers of one length split in the same places."""

from collections import defaultdict

import numpy as np

from engine.check.report import Example, Finding, Outcome, Status, Table
from engine.check.subject import Subject
from engine.encoding import Encoding

NUMBERS_OF_A_LENGTH = 40
NUMBER_LENGTHS = (2, 3, 4, 7, 10)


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
    rows = [[str(length), str(len(ways)), "  ".join(ways[:3])] for length, ways in shown.items()]
    overview = Table(["Digits", "Ways to split", "Examples"], rows)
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

"""Which writing system a character belongs to."""

from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

import resources

COMMON = "Common"
"""Digits, punctuation, symbols, and marks that several scripts share."""


@cache
def script_names() -> tuple[str, ...]:
    return (COMMON, *(name.replace("_", " ").title() for name in resources.table("scripts")["names"]))


def script_codes(text: str) -> NDArray[np.int32]:
    """For each character, the index of its script in `script_names`."""
    codes = np.zeros(len(text), np.int32)
    for run in _runs().finditer(text):
        codes[run.start() : run.end()] = run.lastindex or 0
    return codes


def scripts_in(text: str) -> list[str]:
    """In the order of their first letters. `COMMON` is named only if there is no other."""
    names = [script_names()[code] for code in dict.fromkeys(script_codes(text).tolist())]
    return [name for name in names if name != COMMON] or names


@cache
def _runs() -> regex.Pattern[str]:
    scripts = "|".join(rf"(\p{{Script={name}}}+)" for name in script_names()[1:])
    return regex.compile(rf"[\p{{Script=Common}}\p{{Script=Inherited}}]+|{scripts}")

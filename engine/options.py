"""A tokenizer's options, as data from which the window and the command line build their controls."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from engine.errors import InspectorError

Value = bool | int | str | tuple[str, ...]
Settings = Mapping[str, Any]
"""Each option's value, by name."""

COMMON_OPTIONS = "add_special", "parse_special"
"""Every tokenizer has these."""
WHOLE_NUMBER = re.compile(r"\d{1,18}")
TRUTHS = {
    "true": True,
    "on": True,
    "yes": True,
    "1": True,
    "false": False,
    "off": False,
    "no": False,
    "0": False,
}


@dataclass(frozen=True)
class Option:
    """One setting. The type of `default` is its type: a flag, a number, a string or a list of words."""

    name: str
    label: str
    help: str
    default: Value
    choices: tuple[str, ...] | range = ()
    choice_labels: Mapping[str, str] = field(default_factory=dict)
    open_ended: bool = False
    """The choices are suggestions, and any other string is valid too."""
    enabled: bool = True
    """False where the option is accepted but changes nothing."""
    is_mode: bool = False
    """The tokenizer's main switch, which deserves a shortcut."""
    chosen: Value | None = None

    @property
    def value(self) -> Value:
        return self.default if self.chosen is None else self.chosen

    def choose(self, raw: object) -> "Option":
        """This option set to `raw`: a value of its type, or one spelled as on a command line."""
        match self.default, raw:
            case bool(), bool() | int() | str() if str(raw).lower() in TRUTHS:
                return replace(self, chosen=TRUTHS[str(raw).lower()])
            case bool(), _:
                raise self._refusal(raw, "true, false")
            case int(), int() | str() if WHOLE_NUMBER.fullmatch(str(raw)):
                return replace(self, chosen=int(str(raw)))
            case str(), str():
                return replace(self, chosen=raw)
            case tuple(), str():
                return replace(self, chosen=tuple(str(raw).replace(",", " ").split()))
            case tuple(), list() | tuple() as words:
                return replace(self, chosen=tuple(map(str, words)))
        raise self._refusal(raw, self._valid_values())

    def validate(self) -> None:
        if self.choices and not self.open_ended and self.value not in self.choices:
            raise self._refusal(self.value, self._valid_values())

    def _valid_values(self) -> str:
        if isinstance(self.choices, range):
            return f"the whole numbers from {self.choices[0]} to {self.choices[-1]}"
        return ", ".join(self.choices) or "any text"

    def _refusal(self, raw: object, valid: str) -> InspectorError:
        return InspectorError(f"{raw!r} is not a value of the option {self.name}. Valid values: {valid}.")


def choose_all(options: Iterable[Option], values: Mapping[str, object]) -> tuple[Option, ...]:
    by_name = {option.name: option for option in options}
    for name, raw in values.items():
        if name not in by_name:
            raise InspectorError(f"This tokenizer has no option {name!r}. Its options: {', '.join(by_name)}.")
        by_name[name] = by_name[name].choose(raw)
    return tuple(by_name.values())


def add_special(adds: str, *, default: bool = True) -> Option:
    """The option that every family has. `adds` names what it adds, and is empty for nothing."""
    help_text = f"Add {adds}." if adds else "This tokenizer adds no tokens of its own."
    return Option("add_special", "Add BOS/EOS", help_text, default, enabled=bool(adds))


def parse_special(*, default: bool, enabled: bool = True) -> Option:
    help_text = "Special tokens typed in the text become their ids."
    return Option("parse_special", "Parse special tokens", help_text, default, enabled=enabled)


def assignment(name: str, value: Value) -> str:
    """An option as `--set` takes it."""
    match value:
        case bool():
            return f"{name}={str(value).lower()}"
        case tuple():
            return f"{name}={','.join(value)}"
    return f"{name}={value}"

"""The tokenizer that a GGUF's metadata describes, with llama.cpp's defaults and corrections."""

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import InspectorError
from engine.families.gguf.header import Header
from engine.families.gguf.schemes import Scheme, known_schemes
from resources import table

PREFIX = "tokenizer.ggml."


class TokenType(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


class Description:
    def __init__(self, header: Header) -> None:
        self.header, self.origin = header, str(header.path)
        self.model = header.get(PREFIX + "model", "")
        models = table("gguf")["models"]
        if self.model not in models:
            raise InspectorError(
                f"{self.origin} has a tokenizer of the kind {self.model!r}. These kinds open: "
                f"{', '.join(models)}. Open the original model's tokenizer instead."
            )
        self._defaults: Mapping[str, Any] = models[self.model]
        self.has_merges = self.model in ("gpt2", "gemma4")
        self.pre: str = self._defaults.get("pre") or header.get(PREFIX + "pre", "")
        self.scheme = known_schemes().get(self.pre) if self.has_merges else Scheme()
        """None if `pre` is missing or unknown."""
        self.is_byte_level = self.has_merges and not (self.scheme and self.scheme.spells_text)

        self.pieces = [piece or f"[EMPTY_{i}]" for i, piece in enumerate(self.strings("tokens"))]
        self.ids = {piece: token_id for token_id, piece in enumerate(self.pieces)}
        self.scores = self._column("scores", np.float32(0))
        self.types = self._column("token_type", np.int32(TokenType.NORMAL))
        self.roles = self._stated_roles()
        self._recognise_by_name()

    def flag(self, name: str, default: bool = False) -> bool:
        return self.header.get(PREFIX + name, bool(self._defaults.get(name, default)))

    def strings(self, name: str) -> list[str]:
        if not (strings := self.header.get(PREFIX + name, list[str]())):
            raise InspectorError(f"{self.origin} lacks {PREFIX}{name}. Convert the model again.")
        return strings

    def numbers(self, name: str) -> NDArray[Any]:
        return self.header.get(PREFIX + name, np.empty(0))

    def ids_of_type(self, *types: TokenType) -> list[int]:
        return list(np.flatnonzero(np.isin(self.types, types)).tolist())

    @cached_property
    def merges(self) -> dict[str, int]:
        """The id that each merge makes, in order of rank. Those that can never apply are left out."""
        ids, made = self.ids, {}
        for merge in self.strings("merges"):
            left, _, right = merge.partition(" ")
            if left in ids and right in ids and " " not in right and left + right in ids:
                made[merge] = ids[left + right]
        return made

    @property
    def frame(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The ids that `add_special` puts before and after a text."""
        scheme = self.scheme or Scheme()
        adds_bos = self.flag("add_bos_token", self._defaults.get("add_bos", scheme.add_bos))
        adds_eos = self.flag("add_eos_token", self._defaults.get("add_eos", False))
        if self.model == "bert":
            return self._role("BOS", True), self._role("SEP", True)
        return self._role("BOS", adds_bos or scheme.always_bos), self._role("EOS", adds_eos)

    @property
    def strips(self) -> Mapping[str, Any]:
        """The entry in the table of tokens that swallow whitespace, or an empty one."""
        for entry in table("gguf")["strips"]:
            if any(re.search(pattern, self.header.get(key, "")) for key, pattern in entry["when"].items()):
                return dict(entry)
        return {}

    def _role(self, role: str, wanted: bool) -> tuple[int, ...]:
        return (self.roles[role],) if wanted and role in self.roles else ()

    def _column(self, name: str, default: np.generic) -> NDArray[Any]:
        if PREFIX + name not in self.header.metadata:
            return np.full(len(self.pieces), default)
        if len(column := self.numbers(name)) < len(self.pieces):
            raise InspectorError(
                f"{self.origin} has {len(self.pieces):,} tokens, but only {len(column):,} values in "
                f"{PREFIX}{name}. Convert the model again."
            )
        if column.dtype.itemsize != default.itemsize or np.isnan(column).any():
            raise InspectorError(f"{PREFIX}{name} in {self.origin} is damaged. Convert the model again.")
        with np.errstate(invalid="ignore"):
            return column[: len(self.pieces)].astype(default.dtype)

    def _stated_roles(self) -> dict[str, int]:
        roles = {}
        for role, entry in table("gguf")["roles"].items():
            stated = (self.header.get(f"{PREFIX}{key}_token_id", -1) for key in entry["keys"])
            for token_id in (self._defaults["roles"].get(role, -1), *stated):
                if 0 <= token_id < len(self.pieces):
                    roles[role] = token_id
        # llama.cpp's fallback for BPE is Falcon's id. Anywhere else that is a comma, and no role.
        adds_bos = self.flag("add_bos_token", bool(self.scheme and self.scheme.add_bos))
        if self.has_merges and not adds_bos and f"{PREFIX}bos_token_id" not in self.header.metadata:
            roles.pop("BOS", None)
        return roles

    def _recognise_by_name(self) -> None:
        facts = table("gguf")
        for role, entry in facts["roles"].items():
            named = [self.ids[name] for name in entry.get("names", ()) if name in self.ids]
            if named and role not in self.roles:
                self.roles[role] = named[0]
                self.types[named[0]] = TokenType.CONTROL
        for rule in facts["types"]:
            if all(name in self.ids for name in rule.get("beside", ())):
                named = [self.ids[name] for name in rule["names"] if name in self.ids]
                self.types[named] = TokenType[rule["type"]]

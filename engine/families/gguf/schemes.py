"""How a BPE vocabulary splits text before merging. The file holds only a name for that, its `pre`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from resources import table


@dataclass(frozen=True)
class Scheme:
    patterns: tuple[str, ...] = ()
    later_patterns: tuple[str, ...] = ()
    """What later builds of llama.cpp have instead, if anything."""
    ignore_merges: bool = False
    """A word that is in the vocabulary is taken whole."""
    spells_text: bool = False
    """Pieces are text with `▁` for a space, and not in GPT-2's byte alphabet."""
    add_bos: bool = False
    """Unless the file says otherwise."""
    always_bos: bool = False
    fast_as: str = ""
    """The same split in a form that the fast path runs: a pattern of ranks.toml, "gpt2" or "digits"."""


@cache
def known_schemes() -> Mapping[str, Scheme]:
    facts = table("gguf_pre")
    schemes: dict[str, Scheme] = {}
    for entry in facts["schemes"]:
        fields = dict(entry)
        for key in fields.keys() & {"patterns", "later_patterns"}:
            fields[key] = tuple(facts["patterns"][name] for name in entry[key])
        names = fields.pop("names")
        schemes |= dict.fromkeys(names, Scheme(**fields))
    return schemes

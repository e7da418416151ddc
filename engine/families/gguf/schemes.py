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


@cache
def known_schemes() -> Mapping[str, Scheme]:
    facts, schemes = table("gguf_pre"), {}
    for entry in facts["schemes"]:
        flags = {key: value for key, value in entry.items() if isinstance(value, bool)}
        patterns, later = (
            tuple(facts["patterns"][name] for name in entry.get(key, ()))
            for key in ("patterns", "later_patterns")
        )
        schemes |= dict.fromkeys(entry["names"], Scheme(patterns, later, **flags))
    return schemes

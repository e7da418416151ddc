"""How findings mention tokens and texts."""

import re
from collections.abc import Sequence

from engine import wording
from engine.display import visible, visible_bytes, visible_piece
from engine.encoding import Encoding
from engine.vocabulary import Vocabulary

ACCENT = re.compile("[\u0300-\u036f]")
LISTED = 6
QUOTED_CHARACTERS = 60


def quoted(text: str) -> str:
    """An accent that is a character of its own is spelled out, since it would look like a composed one."""
    shown = visible(wording.shortened(text, QUOTED_CHARACTERS))
    spelled_out = ACCENT.sub(lambda match: f"⟨U+{ord(match[0]):04X}⟩", shown)
    return f"“{spelled_out}”"


def named(vocabulary: Vocabulary, token_id: int) -> str:
    """Such as "</s> (2)"."""
    if not 0 <= token_id < len(vocabulary) or not (piece := vocabulary.pieces[token_id]):
        return f"{token_id} (no token)"
    # Beyond ASCII, nobody can read a piece in the byte alphabet.
    spelling = vocabulary.spellings[token_id]
    name = visible_piece(piece) if spelling.isascii() else visible_bytes(spelling)
    return f"{name[:QUOTED_CHARACTERS]} ({token_id})"


def listed(names: Sequence[str], total: int = 0, most: int = LISTED) -> str:
    """The first `most`. `total` says how many there are, if `names` has only the first."""
    return wording.listed(names[:most], max(total, len(names)) - most)


def listed_tokens(vocabulary: Vocabulary, ids: Sequence[int]) -> str:
    return listed([named(vocabulary, token_id) for token_id in ids[:LISTED]], len(ids))


def pieces_of(encoding: Encoding, tokens: range) -> str:
    names = [named(encoding.vocabulary, int(encoding.ids[index])) for index in tokens[:LISTED]]
    return wording.first_few(names, len(tokens)) or "nothing"

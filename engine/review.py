"""What any tokenizer has to say about the special tokens of an encoding."""

from collections.abc import Iterator, Mapping

from engine.encoding import Encoding, Layer, Note
from engine.literals import any_of, find_first
from engine.options import Option


def doubled_ends(encoding: Encoding, roles: Mapping[str, int]) -> Iterator[Note]:
    """A BOS or an EOS that stands twice, which models take without complaint and answer worse for."""
    ids, inserted, last = encoding.ids, encoding.inserted, len(encoding) - 1
    for outer, inner in ((0, 1), (last, last - 1)) if last > 0 else ():
        if ids[outer] != ids[inner] or ids[outer] not in roles.values():
            continue
        token = encoding.token(outer)
        pair = range(min(outer, inner), max(outer, inner) + 1)
        # Padding is inserted too, and may be any number of one token.
        is_padding = token.id == roles.get("PAD") and Layer.ATTENTION in encoding.layers
        if inserted[outer] and not inserted[inner] and not is_padding:
            message = f"{token.piece} is doubled: the text spells it, and the tokenizer adds its own."
            yield Note(message, pair, {"add_special": False}, "Do Not Add BOS/EOS")
        elif outer == 0 and not inserted[0] and _is_only_bos(token.id, roles):
            yield Note(f"{token.piece} is doubled: the input begins with two.", pair)


def unparsed_special(encoding: Encoding, switch: Option) -> Iterator[Note]:
    """The first special token that the text spells while `switch`, the option to parse them, is off."""
    if switch.value or not switch.enabled:
        return
    match = find_first(any_of(encoding.vocabulary.special_spellings), encoding.source)
    if match and len(tokens := encoding.tokens_in(*match.span())) > 1:
        message = f"The text spells the special token {match[0].decode()}, which is encoded as ordinary text."
        yield Note(message, tokens, {switch.name: True}, switch.label)


def _is_only_bos(token_id: int, roles: Mapping[str, int]) -> bool:
    return token_id == roles.get("BOS") and token_id not in (roles.get("EOS"), roles.get("PAD"))

"""What each of a GGUF's ids stands for."""

from engine.families.gguf.description import Description, TokenType
from engine.libraries import byte_level
from engine.libraries.byte_fallback import BYTE_PIECE, byte_of
from engine.libraries.sentencepiece import SPACE
from engine.vocabulary import Kind, Vocabulary, merge_ranks


def vocabulary_of(description: Description) -> Vocabulary:
    pieces = description.pieces
    if description.is_byte_level:
        spellings = byte_level.spellings_of(pieces)
    else:
        spellings = [piece.replace(SPACE, " ").encode() for piece in pieces]
    special = description.ids_of_type(TokenType.CONTROL, TokenType.UNKNOWN)
    added = description.ids_of_type(TokenType.USER_DEFINED)
    byte_ids = [i for i in description.ids_of_type(TokenType.BYTE) if BYTE_PIECE.fullmatch(pieces[i])]
    # Converters fill the holes in the ids, and the embedding's spare rows, with such tokens.
    unused = description.ids_of_type(TokenType.UNUSED)
    for token_id in special + added:
        spellings[token_id] = pieces[token_id].encode()
    for token_id in byte_ids:
        spellings[token_id] = byte_of(pieces[token_id])
    for token_id in unused:
        spellings[token_id] = b""

    has_unknown = "UNK" in description.roles and not description.is_byte_level
    scores = None if description.model == "bert" else description.scores
    vocabulary = Vocabulary(
        pieces,
        spellings,
        unknown=[description.roles["UNK"]] if has_unknown else [],
        special=special,
        added=added,
        byte_fallback=byte_ids,
        scores=merge_ranks(description.merges.values(), len(pieces)) if description.has_merges else scores,
        score_name="rank" if description.has_merges else "score",
    )
    vocabulary.kinds[unused] = Kind.UNUSED.code
    return vocabulary

"""What each of a GGUF's ids stands for."""

import numpy as np

from engine.families.gguf.description import Description, TokenType
from engine.libraries import byte_level
from engine.libraries.sentencepiece import SPACE
from engine.libraries.tokenizers_stages import BYTE_PIECE
from engine.vocabulary import Kind, Scores, Vocabulary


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
        spellings[token_id] = bytes([int(pieces[token_id][1:-1], 16)])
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
        scores=_merge_ranks(description) if description.has_merges else scores,
        score_name="rank" if description.has_merges else "score",
    )
    vocabulary.kinds[unused] = Kind.UNUSED.code
    return vocabulary


def _merge_ranks(description: Description) -> Scores:
    """For each token, the rank of the first merge that makes it."""
    token_ids, first_ranks = np.unique(np.fromiter(description.merges.values(), np.int32), return_index=True)
    ranks = np.full(len(description.pieces), np.nan)
    ranks[token_ids] = first_ranks
    return ranks

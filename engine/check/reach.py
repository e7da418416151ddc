"""Tokens that no text produces.

A token that any text produces is produced by its own spelling between neighbours that keep out of its way.
So all spellings are encoded as one long text, and those still missing again with other neighbours.
"""

import unicodedata
from collections.abc import Iterator

import numpy as np

from engine.arrays import Flags
from engine.check.report import Example, Finding, Outcome, Status
from engine.check.subject import Subject
from engine.check.wording import LISTED, listed_tokens, pieces_of, quoted
from engine.libraries.byte_fallback import BYTE_PIECE
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind, Vocabulary
from engine.wording import counted

SEPARATORS = (b" ", b"0", b" 0", b"!", b"\t", b"M\n", b"RE\n")
"""The last two complete a contraction, which some split patterns keep with its word."""
RARE_NEIGHBOURS = 3
MOST_TRIED_ALONE = 5000
TYPED_KINDS = (Kind.TEXT.code, Kind.BLANK.code, Kind.ADDED.code)


def every_token_is_reachable(subject: Subject) -> Outcome:
    tokenizer, vocabulary = subject.parsing, subject.vocabulary
    # Preprocessing belongs to one language, and would hide the tokens of the others.
    if "preprocess" in tokenizer.settings:
        tokenizer = tokenizer.with_options(preprocess=False)
    tried = np.isin(vocabulary.kinds, TYPED_KINDS)
    # The byte tokens for blanks only stand in where a blank has no token of its own.
    one_byte_long = np.flatnonzero(vocabulary.lengths == 1)
    tried[[i for i in one_byte_long if BYTE_PIECE.fullmatch(vocabulary.pieces[i])]] = False
    missing = _never_produced(tokenizer, tried)
    summary = f"Tried {counted(int(tried.sum()), 'token')}: all but special ones and parts of characters."
    if not missing:
        return Outcome(summary)

    texts = [vocabulary.spellings[token_id].decode() for token_id in missing[:LISTED]]
    instead = tokenizer.encode(texts[0])
    finding = Finding(
        Status.WARN,
        f"No text that was tried produces {counted(len(missing), 'token')}: "
        f"{listed_tokens(vocabulary, missing)}. {quoted(texts[0])} becomes "
        f"{pieces_of(instead, range(len(instead)))} instead. Training never reaches such a token, so the "
        "model's behaviour is unpredictable if it is sampled or passed by id.",
        "Placeholders can stay. For a token that should work, supply its missing merge or make it an added "
        "token, and see that the normalizer and the pre-tokenizer leave its text whole.",
        Example.around("", texts[0], "".join(f"\n{text}" for text in texts[1:])),
    )
    return Outcome(summary, [finding])


def _never_produced(tokenizer: Tokenizer, tried: Flags) -> list[int]:
    missing, spellings = tried.copy(), tokenizer.vocabulary.spellings
    for separator in _separators(tokenizer.vocabulary):
        if texts := [spellings[token_id] for token_id in np.flatnonzero(missing).tolist()]:
            missing[tokenizer.encode(separator.join([b"", *texts, b""])).ids] = False
    # Some tokens arise only at an end of a text.
    if texts := [spellings[token_id] for token_id in np.flatnonzero(missing)[:MOST_TRIED_ALONE].tolist()]:
        missing[tokenizer.encode_ids(texts)[0]] = False
    return list(np.flatnonzero(missing).tolist())


def _separators(vocabulary: Vocabulary) -> Iterator[bytes]:
    """A piece from inside a word needs a neighbour of its own kind, and a rare one is least apt to merge."""
    ids = np.flatnonzero((vocabulary.kinds == Kind.TEXT.code) & (vocabulary.lengths <= 3))
    spellings = dict.fromkeys(vocabulary.spellings[token_id].decode() for token_id in ids[::-1].tolist())
    characters = [each for each in spellings if len(each) == 1]
    # Lower-case letters are safe from normalizers, and unlike ideographs are not split off as words.
    letters = [each.encode() for each in characters if each.islower()][:RARE_NEIGHBOURS]
    symbols = [each.encode() for each in characters if unicodedata.category(each) == "So"][:RARE_NEIGHBOURS]
    yield from (b"\n", *letters, *symbols, *SEPARATORS)
    for letter in letters:
        yield from (b" " + letter, letter + b" ")

"""Why a word was split as it was.

The libraries do not tell, so their steps are replayed here, on the text around the word alone. The
tokens always come from the encoding, and a replay that does not arrive at them says so.
"""

from engine.encoding import Encoding
from engine.explain.explanation import Account, Explanation, Stage, StageName, Step
from engine.explain.insides import insides_of
from engine.explain.reasons import METHODS, accounts_of
from engine.explain.stages import trace
from engine.explain.words import MOST_TOKENS, Word, dropped_word, word_around
from engine.tokenizer import Tokenizer

__all__ = ["Account", "Explanation", "Stage", "StageName", "Step", "explain", "explain_dropped"]


def explain(tokenizer: Tokenizer, encoding: Encoding, tokens: range) -> Explanation:
    """Explain the word that holds these tokens, which `tokenizer` made."""
    word = word_around(encoding, tokens)
    is_whole = word.tokens.start <= tokens.start and tokens.stop <= word.tokens.stop
    limit = f"This is part of the selection: up to {MOST_TOKENS} tokens with no special one among them."
    return _explanation(tokenizer, word, () if is_whole else (limit,))


def explain_dropped(tokenizer: Tokenizer, encoding: Encoding, stretch: range) -> Explanation:
    """Show at which stage these bytes of the source, which no token covers, were lost."""
    return _explanation(tokenizer, dropped_word(encoding, stretch), ())


def _explanation(tokenizer: Tokenizer, word: Word, remarks: tuple[str, ...]) -> Explanation:
    insides = insides_of(tokenizer.pipeline.model)
    traced = trace(word, tokenizer.pipeline, insides)
    accounts = accounts_of(word, traced, insides)
    method = METHODS.get(insides.algorithm, "") if insides and word.tokens and not word.is_literal else ""
    return Explanation(word.tokens, traced.stages, method, accounts, (*remarks, *traced.remarks))

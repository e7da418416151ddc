"""Exactly what a language model receives for a text.

>>> tokenizer = load("mistral-v3")
>>> encoding = tokenizer.encode("Hello world")
>>> [tokenizer.vocabulary[token_id].piece for token_id in encoding.ids]
['<s>', '▁Hello', '▁world']
"""

from engine.encoding import Encoding, Note
from engine.errors import Cancelled, InspectorError
from engine.loading import load
from engine.options import Option
from engine.tokenizer import Tokenizer
from engine.version import VERSION
from engine.vocabulary import Kind, Token, Vocabulary

__version__ = VERSION
__all__ = [
    "Cancelled",
    "Encoding",
    "InspectorError",
    "Kind",
    "Note",
    "Option",
    "Token",
    "Tokenizer",
    "Vocabulary",
    "load",
]

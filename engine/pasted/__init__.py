"""Ids as people's programs print or save them: reading them, showing them, and finding their drift.

>>> parse_ids("tensor([[1, 2]], device='cuda:0')").ids.tolist()
[1, 2]
"""

from engine.pasted.files import load_ids, read_ids
from engine.pasted.input import Decoded, Pasted
from engine.pasted.listing import Listing
from engine.pasted.printed import parse_ids

__all__ = ["Decoded", "Listing", "Pasted", "load_ids", "parse_ids", "read_ids"]

"""Comparing encodings of one input, and the tokenizers that made them."""

from engine.compare.differences import Difference, Differences, find_differences
from engine.compare.vocabularies import share_vocabulary

__all__ = ["Difference", "Differences", "find_differences", "share_vocabulary"]

"""A vocabulary as a table to search, sort and sum up, with no Python object made for a row."""

from engine.lexicon.search import SearchBy
from engine.lexicon.summary import Summary, summarize
from engine.lexicon.table import Field, Lexicon, Query, count_ids

__all__ = ["Field", "Lexicon", "Query", "SearchBy", "Summary", "count_ids", "summarize"]

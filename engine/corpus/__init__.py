"""What tokenizers make of a whole corpus, counted as a stream.

`files` finds them, `source` and `formats` read them, `records` makes `batches`, `counting` has those
tokenized and adds them to a `Tally` for each tokenizer, and `tables` lays out the `Report`.
"""

from engine.corpus.counting import count
from engine.corpus.report import Report
from engine.corpus.source import Method

__all__ = ["Method", "Report", "count"]

"""Lines as the rows of a batch, padded and truncated as the tokenizer's family does it."""

from engine.batch.input import MAX_ROWS, Batch, Padded, Side, is_batch_by_default

__all__ = ["MAX_ROWS", "Batch", "Padded", "Side", "is_batch_by_default"]

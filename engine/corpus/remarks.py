"""A sentence that sums up each part of a report."""

from collections import Counter
from collections.abc import Iterable

from engine.corpus.columns import Row, Table
from engine.corpus.losses import Fate
from engine.corpus.report import Report
from engine.corpus.tables import LOSSY_SHARE, TOKENS, vocabulary_in_use
from engine.corpus.tally import Tally


def cheapest(table: Table, rows: Iterable[Row]) -> str:
    """Which tokenizer needs the fewest tokens for these rows of a table of costs, and reads all of them."""
    tokens: Counter[Tally] = Counter()
    unknown: Counter[Tally] = Counter()
    sizes: Counter[Tally] = Counter()
    columns = [table.index_of(key) for key in (TOKENS.key, "unknown_share", "bytes")]
    for row in rows:
        if row.tally:
            row_tokens, share, size = (float(row.cells[column] or 0) for column in columns)
            tokens[row.tally] += round(row_tokens)
            unknown[row.tally] += round(share * row_tokens)
            sizes[row.tally] += round(size)
    fit = [t for t in tokens if unknown[t] <= LOSSY_SHARE * tokens[t] and sizes[t] == max(sizes.values())]
    if len(tokens) < 2 or not fit:
        return ""
    best = min(fit, key=tokens.__getitem__)
    if sum(tokens[tally] == tokens[best] for tally in fit) > 1:
        return ""
    proviso = " without losing text" if min(tokens.values()) < tokens[best] else ""
    return f"Fewest tokens{proviso}: {best.label}, {tokens[best]:,}"


def on_tokens(_: Report, tally: Tally) -> str:
    used, size = vocabulary_in_use(tally)
    return f"{used:,} of the vocabulary's {size:,} tokens are in use: {used / size:.1%}."


def on_words(report: Report, _: Tally) -> str:
    if report.sampled_share == 1:
        return "The words that take the most tokens, from all of the text."
    parts = round(1 / report.sampled_share)
    return f"The words come from a sample: 1/{parts:,} of the text, spread evenly over it."


def on_characters(_: Report, tally: Tally) -> str:
    unknown, dropped = (sum(loss.count for loss in tally.losses.values() if loss.fate is f) for f in Fate)
    return f"Characters that become unknown: {unknown:,}. Dropped, not counting plain spaces: {dropped:,}."


def on_special_tokens(_: Report, tally: Tally) -> str:
    is_parsed = tally.tokenizer.settings["parse_special"]
    fate = "Each becomes its id." if is_parsed else "With the present options they are encoded as text."
    total = tally.specials.counts.total()
    some = " The first are listed." if tally.specials.is_cut_short else ""
    return f"Special tokens spelled in the text itself: {total:,}." + (f" {fate}{some}" if total else "")


def on_problems(report: Report, _: Tally) -> str:
    count, listed = report.problems.count, len(report.problems.listed)
    some = f" The first {listed:,} are listed." if listed < count else ""
    return f"Files and records that could not be read: {count:,}.{some}"

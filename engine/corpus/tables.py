"""A report as tables, which the window, the terminal and the exports all show."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from engine.corpus.batches import Place
from engine.corpus.columns import Cell, Column, Row, Style, Table
from engine.corpus.examples import Lead
from engine.corpus.losses import Fate
from engine.corpus.report import Report
from engine.corpus.tally import Cost, Tally
from engine.vocabulary import Kind

COMMONEST_TOKENS = 1000
PERCENTILES = (50, 90, 95, 99)
DEFAULT_CONTEXT = 2048
LOSSY_SHARE = 0.01
"""Unknown tokens are cheap and say nothing. Past this share of them, a low cost is no merit."""


FILE = Column("file", "File", Style.NAME)
LINE = Column("line", "Line", Style.COUNT, "In a Parquet file, the row")
LANGUAGE = Column("language", "Language", Style.NAME, "As the records state it, or else the script")
TOKENIZER = Column("tokenizer", "Tokenizer", Style.NAME)
RECORDS = Column("records", "Records", Style.COUNT)
TOKENS = Column("tokens", "Tokens", Style.COUNT)
COUNT = Column("count", "Count", Style.COUNT)
CONTEXT = Column("context", "Context", Style.COUNT)
WORDS_HINT = "A word is what stands between spaces, so this says little about Chinese, Japanese or Thai"
COSTS = (
    TOKENIZER,
    TOKENS,
    Column("tokens_per_word", "Tokens a word", Style.RATIO, WORDS_HINT),
    Column("bytes_per_token", "Bytes a token", Style.RATIO),
    Column("unknown_share", "Unknown", Style.SHARE, "The share of unknown tokens"),
    Column(
        "byte_share", "Byte", Style.SHARE, "The share of tokens that are raw bytes or part of a character"
    ),
    RECORDS,
    Column("words", "Words", Style.COUNT),
    Column("bytes", "Bytes", Style.COUNT, "Of the text as UTF-8"),
)


def totals(report: Report) -> Table:
    in_use = Column("vocabulary_share", "Vocabulary used", Style.SHARE, "The share of all tokens that occur")
    rows = [
        Row((*_cost_cells(tally, tally.total), _ratio(*vocabulary_in_use(tally))), tally)
        for tally in report.tallies
    ]
    return Table("Totals", (*COSTS, in_use), rows)


def by_file(report: Report) -> Table:
    rows = [
        Row((file.name, language, *_cost_cells(tally, tally.by_file[index])), tally, Lead(Place(index, 0, 1)))
        for index, (file, language) in enumerate(zip(report.files, report.languages, strict=True))
        for tally in report.tallies
        if index in tally.by_file
    ]
    return Table("Cost by file", (FILE, LANGUAGE, *COSTS), rows)


def by_language(report: Report) -> Table:
    rows = [
        Row((language, *_cost_cells(tally, tally.by_language[language])), tally)
        for language in sorted({language for tally in report.tallies for language in tally.by_language})
        for tally in report.tallies
        if language in tally.by_language
    ]
    return Table("Cost by language", (LANGUAGE, *COSTS), rows)


def lengths(report: Report, context: int) -> Table:
    def cells(tally: Tally) -> tuple[Cell, ...]:
        total, (records, tokens) = tally.total, tally.lengths.cut_by(context)
        sizes = _ratio(total.tokens, total.records), *map(tally.lengths.percentile, (*PERCENTILES, 100))
        return tally.label, total.records, *sizes, context, records, _ratio(records, total.records), tokens

    hint = "{}% of the records have at most so many tokens"
    columns = (
        TOKENIZER,
        RECORDS,
        Column("mean", "Mean", Style.RATIO),
        *(Column(f"p{percent}", f"p{percent}", Style.COUNT, hint.format(percent)) for percent in PERCENTILES),
        Column("longest", "Longest", Style.COUNT),
        CONTEXT,
        Column("records_cut", "Records cut", Style.COUNT),
        Column("share_cut", "Share cut", Style.SHARE),
        Column("tokens_lost", "Tokens lost", Style.COUNT),
    )
    return Table("Record lengths", columns, [Row(cells(tally), tally) for tally in report.tallies])


def cut_records(report: Report, context: int) -> Table:
    rows = [
        _placed(report, tally, (length, length - context), Lead(place, beyond=context))
        for tally in report.tallies
        for length, place in tally.lengths.longer_than(context)
    ]
    columns = TOKENIZER, TOKENS, Column("tokens_lost", "Lost", Style.COUNT), FILE, LINE
    return Table("Records that are cut", columns, rows)


def commonest_tokens(report: Report) -> Table:
    def rows(tally: Tally) -> Iterator[Row]:
        used = np.flatnonzero(tally.counts)
        for token_id in used[np.argsort(-tally.counts[used], kind="stable")[:COMMONEST_TOKENS]].tolist():
            token, times = tally.tokenizer.vocabulary[token_id], int(tally.counts[token_id])
            text = token.bytes.decode(errors="backslashreplace")
            cells = (
                tally.label,
                text,
                token.piece,
                token_id,
                token.kind.value,
                times,
                times / tally.total.tokens,
            )
            yield Row(cells, tally, Lead(Place(int(tally.seen_in[token_id]), 0, 1), token_id=token_id))

    columns = (
        TOKENIZER,
        Column("text", "Text", Style.TEXT),
        Column("piece", "Piece", Style.TEXT),
        Column("id", "Id", Style.ID),
        Column("kind", "Kind", Style.NAME),
        COUNT,
        Column("share", "Share", Style.SHARE),
    )
    return Table("Commonest tokens", columns, [row for each in report.tallies for row in rows(each)])


def worst_words(report: Report) -> Table:
    def rows(tally: Tally) -> Iterator[Row]:
        pieces = tally.tokenizer.vocabulary.pieces
        for split in tally.splits:
            word, spelled = split.word, " ".join(pieces[i].replace(" ", "·") for i in split.ids)
            cells = (
                tally.label,
                word.text,
                len(split.ids),
                word.occurrences,
                report.files[word.after.file].name,
            )
            yield Row((*cells, spelled), tally, Lead(word.after, word.text.encode(), is_word=True))

    times = COUNT if report.sampled_share == 1 else Column("count_in_sample", "In the sample", Style.COUNT)
    word, pieces = Column("word", "Word", Style.TEXT), Column("pieces", "Pieces", Style.PIECES)
    found = [row for tally in report.tallies for row in rows(tally)]
    return Table("Words that split worst", (TOKENIZER, word, TOKENS, times, FILE, pieces), found)


def lost_characters(report: Report) -> Table:
    def rows(tally: Tally) -> Iterator[Row]:
        for loss in sorted(tally.losses.values(), key=lambda loss: (-loss.count, loss.fate is Fate.DROPPED)):
            code, name = f"U+{ord(loss.character[0]):04X}", unicodedata.name(loss.character[0], "")
            cells = loss.character, code, name, loss.fate.value, loss.count
            yield _placed(report, tally, cells, Lead(loss.first, loss.character.encode()))

    columns = (
        TOKENIZER,
        Column("character", "Character", Style.TEXT),
        Column("code_point", "Code", Style.NAME),
        Column("name", "Name", Style.NAME),
        Column("fate", "Fate", Style.NAME),
        COUNT,
        Column("file", "First in", Style.NAME),
        LINE,
    )
    return Table("Lost characters", columns, [r for each in report.tallies for r in rows(each)])


def special_tokens(report: Report) -> Table:
    rows = [
        _placed(
            report,
            tally,
            (found.spelling.decode(errors="replace"), tally.specials.counts[found.spelling]),
            Lead(found.place, found.spelling),
        )
        for tally in report.tallies
        for found in sorted(tally.specials.listed, key=lambda found: found.place)
    ]
    token, times = Column("token", "Token", Style.TEXT), Column("count", "In the whole corpus", Style.COUNT)
    return Table("Records with special tokens", (TOKENIZER, token, times, FILE, LINE), rows)


def problems(report: Report) -> Table:
    rows = [Row((problem.file, problem.line, problem.message)) for problem in report.problems.listed]
    return Table("Problems", (FILE, LINE, Column("message", "Problem", Style.NAME)), rows)


def all_tables(report: Report, context: int) -> dict[str, Callable[[], Table]]:
    """By name. Each is made when it is called."""
    return {
        "totals": partial(totals, report),
        "files": partial(by_file, report),
        "languages": partial(by_language, report),
        "lengths": partial(lengths, report, context),
        "cut": partial(cut_records, report, context),
        "tokens": partial(commonest_tokens, report),
        "words": partial(worst_words, report),
        "characters": partial(lost_characters, report),
        "special": partial(special_tokens, report),
        "problems": partial(problems, report),
    }


def vocabulary_in_use(tally: Tally) -> tuple[int, int]:
    """How many different tokens occur, and how many there are."""
    is_token = tally.tokenizer.vocabulary.kinds != Kind.UNUSED.code
    return int(np.count_nonzero(tally.counts)), int(np.count_nonzero(is_token))


def context_of(report: Report) -> int:
    """The first tokenizer's own limit, if it states one."""
    return report.tallies[0].tokenizer.blueprint.max_length or DEFAULT_CONTEXT


def _cost_cells(tally: Tally, cost: Cost) -> tuple[Cell, ...]:
    return (
        tally.label,
        cost.tokens,
        _ratio(cost.tokens, cost.words),
        _ratio(cost.bytes, cost.tokens),
        _ratio(cost.unknown_tokens, cost.tokens),
        _ratio(cost.byte_tokens, cost.tokens),
        cost.records,
        cost.words,
        cost.bytes,
    )


def _placed(report: Report, tally: Tally, cells: Sequence[Cell], lead: Lead) -> Row:
    return Row((tally.label, *cells, report.files[lead.place.file].name, lead.place.line), tally, lead)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None

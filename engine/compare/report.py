"""A comparison for a terminal, or as one JSON document."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice

from engine.compare.causes import causes
from engine.compare.changes import Changes, changes_between
from engine.compare.differences import Difference, Differences
from engine.compare.sides import HEADINGS, LETTERS, Side, count, round_trip, verdict
from engine.compare.vocabularies import Change
from engine.display import visible_piece
from engine.encoding import Encoding
from engine.export.escapes import json_text, without_controls
from engine.export.formats import Chunks, Format
from engine.export.terminal import aligned_lines, column_widths
from engine.wording import counted, first_few

REPORT_FORMATS = (Format.TEXT, Format.JSON)
CONTEXT_TOKENS = 4
SHOWN_TOKENS = 24
"""Of one difference, on one side."""
DIFF_LINES_AN_ITEM = 8


@dataclass(frozen=True, eq=False)
class Report:
    sides: Sequence[Side]
    found: Differences
    limit: int
    """How many differences, and how many tokens of each sort of change, are spelled out."""
    letters: str = LETTERS

    def export(self, format: Format) -> Chunks:
        if format is Format.JSON:
            yield f"{json_text(self._document())}\n".encode()
        else:
            yield from (without_controls(f"{line}\n", keep="\n").encode() for line in self._lines())

    def _changes(self) -> Iterator[tuple[str, Changes]]:
        lead = self.sides[0].tokenizer
        for letter, side in zip(self.letters[1:], self.sides[1:], strict=False):
            if not side.pasted_from:
                yield letter, changes_between(lead, side.tokenizer)

    def _numbered(self) -> Iterator[tuple[int, int, Difference]]:
        """The first differences, each with its number and its line."""
        line, byte_offset, source = 1, 0, self.sides[0].encoding.source
        for number, difference in enumerate(islice(self.found, self.limit), 1):
            line += source.count(b"\n", byte_offset, difference.source.start)
            byte_offset = difference.source.start
            yield number, line, difference

    def _lines(self) -> Iterator[str]:
        rows: list[tuple[str, ...]] = [("", *HEADINGS)]
        for letter, side in zip(self.letters, self.sides, strict=False):
            yield f"{letter}  {side.name}  ({side.maker})"
            rows.append((letter, *count(side).in_words(), str(round_trip(side) or "–")))
        widths = [-width for width in column_widths(rows)]
        yield f"\n{aligned_lines(rows, [*widths[:-1], 0]).decode()}"
        yield "The ids are identical." if self.found.identical else f"{verdict(self.found)}."
        for number, line, difference in self._numbered():
            yield f"\nDifference {number:,}, line {line:,}, byte {difference.source.start:,}"
            for letter, side, tokens in zip(self.letters, self.sides, difference.tokens, strict=False):
                yield f"  {letter}  {in_context(side.encoding, tokens)}"
            yield from (f"  {cause}" for cause in causes(self.found, difference, self.letters))
        if len(self.found) > self.limit:
            yield f"\n{len(self.found) - self.limit:,} more. --limit shows others."
        for letter, changes in self._changes():
            yield f"\nThe tokenizers {LETTERS[0]} and {letter}{':' if changes else ' are the same.'}"
            yield from (f"  {line}" for line in _change_lines(changes, letter, self.limit))

    def _document(self) -> dict[str, object]:
        return {
            "identical": self.found.identical,
            "sides": list(
                map(_side_record, self.letters, self.sides, (self.letters[n] for n in self.found.kin))
            ),
            "difference_count": len(self.found),
            "differences": [
                {
                    "line": line,
                    "byte_start": difference.source.start,
                    "byte_end": difference.source.stop,
                    "sides": list(map(_tokens_record, self.found.encodings, difference.tokens)),
                    "causes": causes(self.found, difference, self.letters),
                }
                for _, line, difference in self._numbered()
            ],
            "tokenizers": [
                _changes_record(letter, changes, self.limit) for letter, changes in self._changes()
            ],
        }


def in_context(encoding: Encoding, tokens: range) -> str:
    def pieces(indices: range) -> list[str]:
        return [visible_piece(token.piece) or f"⟨{token.id}⟩" for token in map(encoding.token, indices)]

    shown = tokens[:SHOWN_TOKENS]
    before = pieces(range(tokens.start)[-CONTEXT_TOKENS:])
    after = pieces(range(tokens.stop, len(encoding))[:CONTEXT_TOKENS])
    line = " ".join([*before, f"⟦{first_few(pieces(shown), len(tokens))}⟧", *after])
    ids = first_few([str(encoding.ids[index]) for index in shown], len(tokens)) or "none"
    return f"{line}    ids {ids}, at token {tokens.start:,}"


def _change_lines(changes: Changes, letter: str, limit: int) -> Iterator[str]:
    for change, pairs in changes.tokens.items():
        if pairs:
            yield f"{change.caption(LETTERS[0], letter)}: {counted(len(pairs), 'token')}"
        for index in range(len(pairs))[:limit]:
            yield "  " + " → ".join(
                f"{visible_piece(token.piece)} ({token.id}, {token.kind})"
                for token in changes.pair(change, index)
                if token
            )
    for contrast in (*changes.roles, *changes.settings):
        yield contrast.name
        for name, value in (LETTERS[0], contrast.first), (letter, contrast.second):
            yield f"  {name}  " + value.replace("\n", "\n       ")
    for template in changes.templates:
        yield f"The chat template {template.caption(LETTERS[0], letter)} (- {LETTERS[0]}, + {letter})"
        shown = template.lines[: limit * DIFF_LINES_AN_ITEM]
        yield from (f"  {line}" for line in shown)
        if rest := len(template.lines) - len(shown):
            yield f"  … and {counted(rest, 'more line')}"


def _side_record(letter: str, side: Side, kin: str) -> dict[str, object]:
    counts, trip = count(side), round_trip(side)
    return {
        "side": letter,
        "name": side.name,
        "reading": None if side.pasted_from else side.tokenizer.reading,
        "library": None if side.pasted_from else side.tokenizer.blueprint.library,
        "options": None if side.pasted_from else side.tokenizer.settings,
        "vocabulary_of": kin,
        **asdict(counts),
        "bytes_per_token": counts.bytes_per_token,
        "round_trip": trip and not trip.departure,
    }


def _tokens_record(encoding: Encoding, tokens: range) -> dict[str, object]:
    shown = list(map(encoding.token, tokens[:SHOWN_TOKENS]))
    return {
        "first_token": tokens.start,
        "tokens": len(tokens),
        "ids": [token.id for token in shown],
        "pieces": [token.piece for token in shown],
    }


def _changes_record(letter: str, changes: Changes, limit: int) -> dict[str, object]:
    def tokens(change: Change) -> dict[str, object]:
        total = len(changes.tokens[change])
        listed = [
            [
                token and {"id": token.id, "piece": token.piece, "kind": token.kind}
                for token in changes.pair(change, index)
            ]
            for index in range(total)[:limit]
        ]
        return {"count": total, "pairs": listed}

    return {
        "first": LETTERS[0],
        "second": letter,
        **{change.value: tokens(change) for change in Change},
        "roles": list(map(asdict, changes.roles)),
        "settings": list(map(asdict, changes.settings)),
        "chat_templates": {template.name: template.lines for template in changes.templates},
    }

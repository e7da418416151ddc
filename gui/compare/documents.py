"""The changes between two tokenizers as rich text. All that comes from a tokenizer is escaped."""

from collections.abc import Iterable
from html import escape

from engine.compare.changes import Changes, Contrast, TemplateChange
from engine.compare.sides import LETTERS
from engine.display import Look
from engine.wording import counted
from gui.theme import Theme, text_font


def notice(text: str, theme: Theme) -> str:
    return f'<p align="center" style="margin-top: 60px; color: {theme.faint.name()}">{escape(text)}</p>'


def summary(changes: Changes, letter: str, theme: Theme) -> str:
    if not changes:
        return notice(
            f"{LETTERS[0]} and {letter} have the same tokens, roles, settings and chat templates.", theme
        )
    tokens = [
        f"{change.caption(LETTERS[0], letter)}: {counted(len(pairs), 'token')}"
        for change, pairs in changes.tokens.items()
        if pairs
    ]
    templates = [each.caption(LETTERS[0], letter) for each in changes.templates]
    sections = {
        "Tokens": _lines(tokens),
        "Chat templates": _lines(templates),
        "Roles": _table(changes.roles, letter, theme),
        "Pipeline and settings": _table(changes.settings, letter, theme),
    }
    same = f'<p style="margin-left: 5px; color: {theme.faint.name()}">The same.</p>'
    return "".join(f"<h4>{title}</h4>{body or same}" for title, body in sections.items())


def template(change: TemplateChange, letter: str, theme: Theme) -> str:
    styles = {"-": theme.styles[Look.INVALID], "+": theme.styles[Look.ADDED], "@": theme.styles[Look.BLANK]}
    lines = (
        f'<div style="{_code()}; background: {styles[line[0]].fill.name()}">{escape(line)}</div>'
        if line[0] in styles
        else f'<div style="{_code()}">{escape(line)}</div>'
        for line in change.lines
    )
    return f"<p>Lines with − are only in {LETTERS[0]}, and those with + only in {letter}.</p>{''.join(lines)}"


def _lines(lines: Iterable[str]) -> str:
    text = "<br>".join(map(escape, lines))
    return text and f'<p style="margin-left: 5px">{text}</p>'


def _table(contrasts: Iterable[Contrast], letter: str, theme: Theme) -> str:
    shade = f' bgcolor="{theme.styles[Look.BLANK].fill.name()}"'
    rows = "".join(
        f"<tr{'' if number % 2 else shade}><td>{escape(each.name)}</td>"
        + "".join(f'<td style="{_code()}">{escape(value)}</td>' for value in (each.first, each.second))
        + "</tr>"
        for number, each in enumerate(contrasts)
    )
    widths = {"": 22, LETTERS[0]: 39, letter: 39}
    head = "".join(f'<th align="left" width="{width}%">{name}</th>' for name, width in widths.items())
    return rows and f'<table width="100%" cellspacing="0" cellpadding="5"><tr>{head}</tr>{rows}</table>'


def _code() -> str:
    return f"white-space: pre-wrap; font-family: '{text_font().family()}'"

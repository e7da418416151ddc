"""Keeping a token's text from acting on the terminal, spreadsheet or parser that it is sent to."""

import json
import re

CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Controls, line separators, overrides of direction, and halves of characters."""

INTERPRETED = re.compile(
    r"""'*\s*(
        [=+\-@＝＋－＠]                        # a formula
      | (true|false)\s*$
      | (0\d|\d{12})\d*\s*$                   # a number that would lose digits
      | [$(]?[\d,]*[.,/:e\-]\d[\d.,/:\-]*\s*$  # a decimal, a date or a time
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def without_controls(text: str, keep: str = "") -> str:
    r"""`text` with each control character, but those in `keep`, spelled out: `\n`, `\x1b`, `\u202e`."""
    return CONTROLS.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def spreadsheet_text(text: str) -> str:
    """An apostrophe goes in front of whatever a spreadsheet would compute or convert."""
    plain = without_controls(text)
    return f"'{plain}" if INTERPRETED.match(plain) else plain


_json = json.JSONEncoder(ensure_ascii=False).encode


def json_text(value: object) -> str:
    """JSON on one line. Letters of all scripts stay readable, and every control is escaped."""
    return CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", _json(value))

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InspectorError
from engine.export.string_literals import unescape


@given(st.text())
def test_what_json_and_python_print_is_read_back(text):
    for printed in json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text), repr(text.encode()):
        assert unescape(printed) == text.encode()


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        (r" <s>\n\u00e9 says " + '"hi"', ' <s>\né says "hi"'),
        (r"it\'s \x41", "it's A"),
        ('  "a\\tb",\r\n', "a\tb"),
        ("'''a\nb'''", "a\nb"),
        (r"r'a\n'", r"a\n"),
        (r"C:\data", r"C:\data"),
    ],
)
def test_strings_as_logs_hold_them(printed, text):
    assert unescape(printed) == text.encode()


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        (r'"\ud83d"', "surrogate"),
        (r"b'\xff'", "not valid UTF-8"),
        ('"a": "b"', "not one"),
        ("a\\", "not one"),
    ],
)
def test_what_is_no_text_is_refused(printed, cause):
    with pytest.raises(InspectorError, match=cause):
        unescape(printed)

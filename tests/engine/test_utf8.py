from itertools import takewhile

from hypothesis import given
from hypothesis import strategies as st

from engine import utf8


@given(st.integers(0, 700), st.binary(max_size=3), st.binary(max_size=3), st.binary(max_size=3))
def test_the_shared_length_is_that_of_a_byte_by_byte_comparison(size, skipped, one, other):
    left, right = b"x" * size + one, b"x" * size + other
    expected = sum(takewhile(bool, map(int.__eq__, left, right)))
    assert utf8.shared_length(skipped + left, right, len(skipped)) == expected


def test_a_stretch_is_widened_to_whole_characters():
    data = "a𓀀é".encode()
    widened = [utf8.whole_characters(data, *span) for span in ((0, 1), (2, 3), (4, 6), (7, 9))]
    assert widened == [(0, 1), (1, 5), (1, 7), (7, 7)]

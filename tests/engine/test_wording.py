import pytest

from engine.wording import listed, progress_text


@pytest.mark.parametrize(
    ("names", "unnamed", "expected"),
    [("a", 0, "a"), ("ab", 0, "a and b"), ("abc", 0, "a, b and c"), ("ab", 1200, "a, b and 1,200 more")],
)
def test_a_list_reads_as_a_sentence(names, unnamed, expected):
    assert listed(list(names), unnamed) == expected


def test_the_time_left_is_told_once_there_is_a_pace():
    assert progress_text(1, 4, 0.2) == "25%"
    assert progress_text(1, 4, 10) == "25%, about 30 s left"
    assert progress_text(1, 4, 100) == "25%, about 5 min left"
    assert progress_text(1, 4, 3000) == "25%, about 2.5 h left"

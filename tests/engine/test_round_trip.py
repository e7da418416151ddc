import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import round_trip
from engine.round_trip import Departure, first_departure
from tests.material import hub_tokenizer


@pytest.fixture(scope="module", autouse=True)
def small_parts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(round_trip, "DECODED_AT_ONCE", 3)
        yield


@pytest.mark.parametrize(
    "hub_id", ["", "openai-community/gpt2", "google-t5/t5-small", "google-bert/bert-base-uncased"]
)
@given(st.text(st.sampled_from("ab  \né𓀀👩"), max_size=40))
def test_decoding_in_parts_gives_the_verdict_of_one_call(mistral, hub_id, text):
    tokenizer = (hub_tokenizer(hub_id) if hub_id else mistral).with_options(add_special=False)
    decoded = tokenizer.decode((encoding := tokenizer.encode(text)).ids)
    departure = first_departure(tokenizer, encoding)
    assert (departure is None) == (decoded == text)
    if departure:
        same = text.encode()[: departure.byte_offset].decode()
        assert decoded.startswith(same)
        assert decoded[len(same) :][:1] != text[len(same) :][:1]


def test_inserted_tokens_are_left_out(mistral):
    assert first_departure(mistral, mistral.encode(" 1 two")) is None


def test_a_departure_says_what_stands_on_both_sides():
    bert = hub_tokenizer("google-bert/bert-base-uncased")
    assert first_departure(bert, bert.encode("a B")) == Departure(2, b"B", b"b")
    assert first_departure(bert, bert.encode("a ")) == Departure(1, b" ", b"")

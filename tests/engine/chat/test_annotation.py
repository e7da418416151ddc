"""Origins, the derived loss mask, and findings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.chat import Concern
from engine.encoding import Layer
from tests.chats import (
    CHATML,
    UNTAGGED,
    WEATHER,
    encode,
    from_message,
    learned,
    said,
    small_model,
    with_tool_call,
)
from tests.material import shared, shared_tokenizer

LOOK_ALIKES = [
    "user",
    "assistant",
    "\n",
    " ",
    "a",
    "é",
    "<|im_end|>",
    "<|im_start|>",
    "<think>",
    "</think>",
    '"',
]
TEXTS = st.lists(st.sampled_from(LOOK_ALIKES), max_size=5).map("".join)
TRIMMING = UNTAGGED.replace("{{ message.content }}", "{{ message.content | trim }}")
THINKING = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{{ m.content if loop.last else m.content.split('</think>')[-1] }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def turns_of(encoding):
    return [b"".join(map(encoding.covered, turn)).decode() for turn in encoding.turns]


def found(encoding, concern):
    """The message of each such finding, with the text of each of its places."""
    return [
        (
            note.message,
            [b"".join(map(encoding.covered, p)).decode() for p in (note.tokens, *note.further) if p],
        )
        for note in encoding.notes
        if note.concern is concern
    ]


@settings(max_examples=400)
@given(st.lists(TEXTS, min_size=1, max_size=6), st.booleans())
def test_origins_turns_and_mask_hold_for_text_that_looks_like_the_template(texts, generation_prompt):
    messages = said(*texts)
    encoding = encode(small_model(), messages, generation_prompt=generation_prompt)
    tagged = encode(small_model(), messages, template=CHATML, generation_prompt=generation_prompt)
    assert [from_message(encoding, index) for index in range(len(texts))] == texts
    assert encoding.layers[Layer.LOSS].tolist() == tagged.layers[Layer.LOSS].tolist()
    assert not found(encoding, Concern.LOST_CONTENT)
    turns = [f"<|im_start|>{message['role']}\n{message['content']}<|im_end|>\n" for message in messages]
    turns[0] = "<s>" + turns[0]
    turns[-1] += "<|im_start|>assistant\n" * generation_prompt
    assert turns_of(encoding) == turns


@given(st.lists(st.text(" \nab", max_size=4), min_size=1, max_size=4))
def test_trimming_is_seen_even_beside_the_templates_own_whitespace(texts):
    encoding = encode(small_model(), said(*texts), template=TRIMMING)
    assert [from_message(encoding, index) for index in range(len(texts))] == [text.strip() for text in texts]
    assert bool(found(encoding, Concern.LOST_CONTENT)) == any(text != text.strip() for text in texts)


def test_trimming_is_marked_on_the_edge_that_lost_it():
    encoding = encode(small_model(), said(" ab", "cd\n"), template=TRIMMING)
    assert found(encoding, Concern.LOST_CONTENT) == [
        ("The template trims whitespace from the content of messages 1 and 2.", ["a", "d"])
    ]


def test_reasoning_that_is_cut_from_history_and_that_will_be():
    encoding = encode(
        small_model(), said("a", "<think>x</think>b", "c", "<think>y</think>d"), template=THINKING
    )
    assert learned(encoding) == "b<|im_end|><think>y</think>d<|im_end|>"
    assert found(encoding, Concern.LOST_CONTENT) == [
        ("The template drops part of the content of message 2.", ["b"])
    ]
    (note,) = (note for note in encoding.notes if note.concern is Concern.NOT_A_PREFIX)
    assert encoding.source[encoding.starts[note.tokens.start] :].startswith(b"<think>y")


def test_what_the_template_ignores_is_pointed_out():
    messages = with_tool_call()
    messages[-1]["reasoning_content"] = "Hm."
    encoding = encode(
        small_model(), messages, [WEATHER], variables={"enable_thinking": True, "thinking_budget": 1}
    )
    assert [message for message, _ in found(encoding, Concern.LOST_CONTENT)] == [
        "The template drops the reasoning of message 5.",
        "The template drops the tool calls of message 3.",
        "The template drops the tools, so the model is not told of them.",
        "The template never reads thinking_budget.",
    ]


def test_list_content_that_is_printed_as_python():
    encoding = encode(small_model(), said("a", [{"type": "text", "text": "b"}]))
    assert "as Python" in found(encoding, Concern.LOST_CONTENT)[0][0]


def test_rewritten_content_keeps_its_origin():
    template = UNTAGGED.replace("{{ message.content }}", "{{ message.content | replace('a', 'oo') }}")
    encoding = encode(small_model(), said("cat", "dog"), template=template)
    assert found(encoding, Concern.LOST_CONTENT) == [
        ("The template rewrites the content of message 1.", ["coot"])
    ]


def test_a_template_that_depends_on_the_text_is_still_traced():
    template = "{{ 'Quickly: ' if '/fast' in messages[0].content else '' }}" + UNTAGGED
    encoding = encode(small_model(), said("user /fast", "user"), template=template)
    assert [from_message(encoding, index) for index in (0, 1)] == ["user /fast", "user"]
    assert learned(encoding) == "user<|im_end|>"


def test_a_bos_that_would_double():
    assert found(encode(small_model(), said("a")), Concern.DOUBLED_BOS)[0][1] == ["<s>"]
    assert not found(encode(small_model(), said("a"), template=THINKING), Concern.DOUBLED_BOS)


def test_turns_that_end_in_another_token_than_eos():
    assert not found(encode(small_model(), said("a", "b")), Concern.END_OF_TURN)
    encoding = encode(small_model("base", eos="</s>"), said("a", "b", "c", "d"))
    ((message, places),) = found(encoding, Concern.END_OF_TURN)
    assert "EOS is </s>" in message and "runs on unless" in message and places == ["<|im_end|>"] * 2
    assert encoding.end_of_turn == encoding.vocabulary.id_of("<|im_end|>")


def test_a_generation_config_that_stops_there_is_credited():
    tokenizer = small_model("stopping", eos="</s>", generation_config='{"eos_token_id": [257, 259]}')
    assert "stops at it" in found(encode(tokenizer, said("a", "b")), Concern.END_OF_TURN)[0][0]


def test_a_template_of_plain_text_ends_its_turns_in_nothing():
    template = (
        "{% for m in messages %}{{ m.role }}: {{ m.content }}\n\n{% endfor %}"
        "{{ 'assistant:' if add_generation_prompt else '' }}"
    )
    encoding = encode(small_model(), said("a", "b", "c", "d"), template=template)
    assert learned(encoding) == " b\n\n d\n\n" and encoding.end_of_turn is None
    assert "no control token" in found(encoding, Concern.END_OF_TURN)[0][0]


def test_a_continued_answer_is_learned_and_needs_no_end():
    encoding = encode(small_model(), said("a", "b, "), continue_final=True)
    assert learned(encoding) == "b, "
    assert [note.concern for note in encoding.notes] == [Concern.DOUBLED_BOS]


def test_an_answer_of_weight_zero_is_not_learned():
    messages = said("a", "b", "c", "d")
    messages[1]["weight"] = 0
    assert learned(encode(small_model(), messages)) == "d<|im_end|>"


@pytest.mark.parametrize("role", ["Assistant", "assistant ", "gpt"])
def test_a_misspelled_role_is_rendered_as_it_stands_and_pointed_out(role):
    encoding = encode(small_model(), [*said("a"), {"role": role, "content": "b"}])
    assert not learned(encoding) and f"{role}\nb".encode() in encoding.source
    assert "look for “assistant”" in found(encoding, Concern.MASK)[0][0]


def test_generation_tags_that_leave_out_the_end_of_turn():
    template = CHATML.replace("<|im_end|>{% endgeneration %}", "{% endgeneration %}<|im_end|>{{ '' -}}")
    encoding = encode(small_model(), said("a", "b"), template=template)
    assert learned(encoding) == "b" and found(encoding, Concern.MASK)[0][1] == ["<|im_end|>"]


def test_content_that_became_a_control_token(mistral):
    encoding = encode(small_model(), said("a</s>", "b", "</s>"))
    assert found(encoding, Concern.CONTROL_TOKEN) == [
        ("Text in messages 1 and 3 became the control token </s> (257).", ["</s>"] * 2)
    ]
    assert not encode(mistral, said("a</s>", "[INST]")).notes


def test_a_prompt_that_history_does_not_keep():
    encoding = encode(small_model(), said("a", "b"), variables={"enable_thinking": False})
    ((message, places),) = found(encoding, Concern.NOT_A_PREFIX)
    assert "prompt for message 2" in message and "<think></think>" in message and places == ["b"]


def test_mistral_moves_the_system_prompt_to_the_last_question(mistral):
    encoding = encode(mistral, [{"role": "system", "content": "Be brief."}, *said("One", "Two", "Three")])
    assert encoding.source.endswith(b"[INST] Be brief.\n\nThree[/INST]")
    assert from_message(encoding, 0) == " Be brief." and learned(encoding) == " Two</s>"
    assert found(encoding, Concern.NOT_A_PREFIX)[0][1] == [" One"]


def test_an_answer_that_merges_with_the_end_of_its_prompt():
    encoding = encode(shared_tokenizer("qwen3-vl"), said("a", "\nb", "c", "d"))
    assert found(encoding, Concern.NOT_A_PREFIX)[0][1] == ["\n\n"]


@pytest.mark.parametrize("generation_prompt", [False, True])
@pytest.mark.parametrize("count", [3, 4])
def test_a_sound_chat_has_no_findings(count, generation_prompt):
    messages = said("One?", "Two.", "Three?", "Four.")[:count]
    assert not encode(shared_tokenizer("qwen3-vl"), messages, generation_prompt=generation_prompt).notes


def test_a_tool_call_and_its_result_come_from_their_messages():
    template = shared_tokenizer("qwen3-vl").blueprint.chat_templates["default"]
    encoding = encode(small_model(), with_tool_call(), [WEATHER], template=template)
    assert from_message(encoding, 2) == 'get_weather{"city": "Köln", "days": 3}'
    assert from_message(encoding, 3) == '{"celsius":3}'


def test_parallel_calls_written_parameter_by_parameter():
    template = THINKING.replace(
        "<|im_end|>",
        "{% for c in m.tool_calls %}<f={{ c.function.name }}>"
        "{% for k, v in c.function.arguments.items() %}<p={{ k }}>{{ v }}{% endfor %}{% endfor %}<|im_end|>",
    )
    messages = with_tool_call()
    messages[2]["tool_calls"] *= 2
    encoding = encode(small_model(), messages, template=template)
    assert from_message(encoding, 2) == "get_weathercityKölndays3" * 2
    assert learned(encoding).startswith("<f=get_weather><p=city>Köln<p=days>3" * 2 + "<|im_end|>Yes")


def test_an_answer_that_several_tokens_close():
    template = THINKING.replace("<|im_end|>", "{{ '</s>' if m.role == 'assistant' else '' }}<|im_end|>")
    encoding = encode(small_model("no eos", eos=None), said("a", "b", "c", "d"), template=template)
    assert learned(encoding) == "b</s><|im_end|>d</s><|im_end|>"


def test_a_prompt_and_history_that_share_half_a_tag():
    template = (
        "{% for m in messages %}<|im_start|>{{ m.role }}{{ '</think>' if m.role == 'assistant' else ' ' }}"
        "{{ m.content }}<|im_end|>{% endfor %}"
        "{{ '<|im_start|>assistant<think>' if add_generation_prompt else '' }}"
    )
    assert learned(encode(small_model(), said("a", "b"), template=template)) == "</think>b<|im_end|>"


def test_an_answer_that_follows_a_result_without_a_header():
    template = (
        "{% for m in messages %}{{ m.content }}"
        "{{ {'user': '<|im_start|>', 'tool': '</s></s>'}.get(m.role, '<|im_end|>') }}{% endfor %}"
    )
    messages = [*said("a", "b"), {"role": "tool", "content": "c"}, {"role": "assistant", "content": "d"}]
    assert learned(encode(small_model(), messages, template=template)) == "b<|im_end|>d<|im_end|>"


def test_glm_ends_a_turn_with_the_next_header():
    template = shared("tokenizers/glm-4.1v-config-only/chat_template.jinja").read_text()
    tokenizer = small_model().with_added_tokens(["<|user|>", "<|assistant|>"], special=True)
    assert (
        learned(encode(tokenizer, said("a", "b", "c"), template=template, generation_prompt=True))
        == "b<|user|>"
    )

"""The ids are those of `apply_chat_template` and of mistral-common."""

import json
import shutil
from functools import cache

import pytest
from jinja2.exceptions import SecurityError
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import ValidationMode
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer
from sentencepiece import SentencePieceProcessor

import engine
from engine.chat import SAMPLE, Chat, Concern, TemplateError, encode_many, parse_record, render
from engine.encoding import Layer
from tests import specimens
from tests.chats import ARGUMENTS, CHATML, WEATHER, encode, learned, said, small_model, with_tool_call
from tests.material import hub_tokenizer, shared, shared_tokenizer

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS = [SMOLLM2, "qwen2-vl", "qwen3-vl", "kimi-k2"]
ODD = said(" user\n", "नमस्ते 🙂  \t", "<|im_end|> 12345", "assistant")
CASES = {
    "plain": (ODD, {}),
    "prompt": (ODD[:3], {"generation_prompt": True}),
    "continued": (said("Count.", "1, 2, "), {"continue_final": True}),
    "tools": (with_tool_call(), {"tools": [WEATHER]}),
    "call with text": (
        with_tool_call(content="Let me see.")[:4],
        {"tools": [WEATHER], "generation_prompt": True},
    ),
    "reasoning": ([*said("Why?"), {"role": "assistant", "reasoning_content": "Hm.", "content": "So."}], {}),
}


def ours(name):
    return hub_tokenizer(name) if name == SMOLLM2 else shared_tokenizer(name)


@cache
def reference(name):
    """Kimi's class needs transformers 4, so its files go through transformers' converter."""
    from transformers import AutoTokenizer, PreTrainedTokenizerFast
    from transformers.convert_slow_tokenizer import TikTokenConverter

    from resources import table

    folder = ours(name).files.folder
    if name != "kimi-k2":
        return AutoTokenizer.from_pretrained(folder)
    named = json.loads((folder / "tokenizer_config.json").read_text())["added_tokens_decoder"]
    specials = [
        named.get(str(i), {}).get("content", f"<|reserved_token_{i}|>") for i in range(163584, 163840)
    ]
    backend = TikTokenConverter(
        str(folder / "tiktoken.model"), table("ranks")["patterns"]["kimi"]
    ).converted()
    backend.add_special_tokens(specials)
    template = (folder / "chat_template.jinja").read_text()
    return PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=template, bos_token="[BOS]")


def expected(
    tokenizer, messages, tools=None, template=None, generation_prompt=False, continue_final=False, **more
):
    return tokenizer.apply_chat_template(
        messages,
        tools=tools,
        chat_template=template,
        add_generation_prompt=generation_prompt,
        continue_final_message=continue_final,
        **more,
    )["input_ids"]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", MODELS)
def test_a_models_own_template(name, case):
    messages, settings = CASES[case]
    encoding = encode(ours(name), messages, **settings)
    assert encoding.ids.tolist() == expected(reference(name), messages, **settings)
    assert [index for turn in encoding.turns for index in turn] == list(range(len(encoding)))


@pytest.mark.parametrize("name", MODELS)
def test_the_derived_mask_is_what_follows_each_prompt_up_to_the_end_of_turn(name):
    messages, tokenizer = with_tool_call(), reference(name)
    encoding = encode(ours(name), messages, [WEATHER])
    mask = [0] * len(encoding)
    for index in 2, 4:
        start = len(expected(tokenizer, messages[:index], [WEATHER], generation_prompt=True))
        stop = encoding.ids.tolist().index(tokenizer.convert_tokens_to_ids("<|im_end|>"), start) + 1
        mask[start:stop] = [1] * (stop - start)
    assert encoding.mask_is_derived and encoding.layers[Layer.LOSS].tolist() == mask


@pytest.mark.parametrize("name", ["qwen3-vl", "kimi-k2"])
def test_a_log_with_null_content_and_arguments_as_a_string(name):
    logged = with_tool_call(json.dumps(ARGUMENTS, separators=(",", ":")), content=None)
    assert encode(ours(name), logged).ids.tolist() == expected(reference(name), with_tool_call(content=None))


def test_content_that_the_template_cannot_take_is_given_as_a_string_and_that_is_said():
    parts = [{"type": "text", "text": "One"}, {"type": "text", "text": "Two"}]
    encoding = encode(ours(SMOLLM2), said(parts, None))
    assert encoding.ids.tolist() == expected(reference(SMOLLM2), said("One\nTwo", ""))
    assert [note.concern for note in encoding.notes] == [Concern.INEXACT]


@pytest.mark.parametrize("case", ["plain", "prompt", "continued", "reasoning"])
@pytest.mark.parametrize(
    ("file", "name"), [("Kimi-K2-Thinking", "kimi-k2"), ("google-gemma-2-2b-it", SMOLLM2)]
)
def test_another_template(file, name, case):
    messages, settings = CASES[case]
    template = shared(f"tokenizers/chat-templates/{file}.jinja").read_text()
    assert encode(ours(name), messages, template=template, **settings).ids.tolist() == expected(
        reference(name), messages, template=template, **settings
    )


def test_a_template_that_changes_a_list_is_refused_as_transformers_refuses_it():
    template = shared("tokenizers/chat-templates/Kimi-K2-Thinking.jinja").read_text()
    with pytest.raises(SecurityError):
        expected(reference("kimi-k2"), with_tool_call(), [WEATHER], template)
    with pytest.raises(TemplateError, match="unsafe") as caught:
        encode(ours("kimi-k2"), with_tool_call(), [WEATHER], template=template)
    assert ".append(" in template.split("\n")[caught.value.line - 1]


def test_generation_tags_give_transformers_mask():
    from transformers import AutoTokenizer

    tokenizer = small_model("tagged", CHATML)
    wanted = AutoTokenizer.from_pretrained(tokenizer.files.folder).apply_chat_template(
        ODD, return_assistant_tokens_mask=True
    )
    encoding = encode(tokenizer.with_options(parse_special=False), ODD)
    assert encoding.ids.tolist() == wanted["input_ids"]
    assert not encoding.mask_is_derived and encoding.layers[Layer.LOSS].tolist() == wanted["assistant_masks"]


def mistral_ids(path, messages, tools=None, generation_prompt=False, continue_final=False):
    request = ChatCompletionRequest.from_openai(messages, tools, continue_final)
    return mistral_reference(path).encode_chat_completion(request).tokens


@cache
def mistral_reference(path):
    return MistralTokenizer.from_file(path, ValidationMode.agnostic)


@pytest.mark.parametrize("case", ["plain", "prompt", "continued", "tools"])
@pytest.mark.parametrize("source", ["mistral-v3", "mistral-tekken"])
def test_the_built_ins(source, case):
    messages, settings = CASES[case]
    tokenizer = specimens.specimen(source).tokenizer
    path = tokenizer.files.folder / tokenizer.files.chosen
    assert encode(tokenizer, messages, **settings).ids.tolist() == mistral_ids(path, messages, **settings)


@pytest.mark.parametrize("name", ["240216.model.v2", "241114.model.v7"])
def test_a_mistral_model_is_known_by_its_content_whatever_its_name(mistral, tmp_path, name):
    original = mistral.files.folder / f"mistral_instruct_tokenizer_{name}"
    renamed = engine.load(shutil.copyfile(original, tmp_path / "tokenizer.model"))
    assert encode(renamed, with_tool_call(), [WEATHER]).ids.tolist() == mistral_ids(
        original, with_tool_call(), [WEATHER]
    )


def test_mistrals_mask_holds_the_call_and_the_answer(mistral):
    assert learned(encode(mistral, with_tool_call(), [WEATHER])) == (
        '[TOOL_CALLS] [{"name": "get_weather", "arguments": {"city": "Köln", "days": 3}, '
        '"id": "abcDEF123"}]</s> Yes, 3 °C.</s>'
    )


def test_an_openai_log_is_made_fit_for_mistral_and_that_is_said(mistral):
    logged = json.loads(json.dumps(with_tool_call(content=None)).replace("abcDEF123", "call_00abcDEF123"))
    logged[-1]["reasoning_content"] = "It is."
    encoding = encode(mistral, logged)
    assert encoding.ids.tolist() == mistral_ids(mistral.files.folder / mistral.files.chosen, with_tool_call())
    assert encoding.notes[0].concern is Concern.INEXACT


@pytest.mark.parametrize("generation_prompt", [False, True])
def test_taonet_puts_the_prompt_between_its_two_ids(generation_prompt):
    folder = shared("tokenizers/taonet-appended")
    prompt = SentencePieceProcessor(str(folder / "tokenizer.model")).encode("Hello there")
    encoding = encode(
        shared_tokenizer("taonet-appended"), said("Hello there"), generation_prompt=generation_prompt
    )
    assert encoding.ids.tolist() == [2000, *prompt, 2001] and not encoding.notes


def test_many_chats_at_once_and_a_refusal_among_them():
    template = "{{ raise_exception('No.') if messages | length == 1 else '' }}" + CHATML
    chats = [Chat(parse_record(messages), template) for messages in (ODD, said("Hi"), said("a", "b"), [])]
    first, refused, third, empty = encode_many(ours(SMOLLM2), chats)
    assert first.tolist() == expected(reference(SMOLLM2), ODD, template=template)
    assert third.tolist() == expected(reference(SMOLLM2), said("a", "b"), template=template)
    assert "No." in str(refused) and "no messages" in str(empty)


def test_the_rendered_text():
    wanted = reference(SMOLLM2).apply_chat_template(list(SAMPLE.messages), tokenize=False)
    assert render(ours(SMOLLM2), Chat(SAMPLE)) == wanted

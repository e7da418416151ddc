"""Chats, and a small vision model that needs no outside material."""

import json
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import engine
from engine.chat import Chat, parse_record
from engine.encoding import Layer
from tests import specimens

CHATML = """\
{{ bos_token }}{% for message in messages %}
<|im_start|>{{ message.role }}
{% if message.role == "assistant" %}{% generation %}{{ message.content }}<|im_end|>{% endgeneration %}
{% elif message.content is string %}{{ message.content }}<|im_end|>
{%- else %}{% for part in message.content %}
{{ "(<|image_pad|>)" if part.type == "image" else part.text }}{% endfor %}<|im_end|>
{%- endif %}{{ "\\n" }}{% endfor %}
{% if add_generation_prompt %}<|im_start|>assistant
{{ "<think></think>" if enable_thinking is false else "" }}{% endif %}"""
UNTAGGED = CHATML.replace("{% generation %}", "").replace("{% endgeneration %}\n", "")
QWEN2_VL_PROCESSOR = {
    "image_processor_type": "Qwen2VLImageProcessor",
    "min_pixels": 3136,
    "max_pixels": 1003520,
}
WEATHER = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "The weather in a city.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
    },
}
ARGUMENTS = {"city": "Köln", "days": 3}


def said(*texts):
    """Messages in which the user and the assistant take turns."""
    return [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(texts)]


def with_tool_call(arguments=ARGUMENTS, content=""):
    call = {
        "id": "abcDEF123",
        "type": "function",
        "function": {"name": "get_weather", "arguments": arguments},
    }
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Is it cold in Köln?"},
        {"role": "assistant", "content": content, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "abcDEF123", "name": "get_weather", "content": '{"celsius":3}'},
        {"role": "assistant", "content": "Yes, 3 °C."},
    ]


def encode(tokenizer, messages, tools=(), **settings):
    return Chat(parse_record({"messages": messages, "tools": list(tools)}), **settings).encode(tokenizer)


def text_under(encoding, selected):
    return b"".join(encoding.covered(index) for index in range(len(encoding)) if selected[index]).decode()


def learned(encoding):
    return text_under(encoding, encoding.layers[Layer.LOSS])


def from_message(encoding, index):
    return text_under(encoding, encoding.layers[Layer.MESSAGE] == index)


@cache
def small_model(name="chat", template=UNTAGGED, eos="<|im_end|>", **files):
    """It has one token for each byte, so no token straddles two origins, and it adds a BOS."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({piece: index for index, piece in enumerate(alphabet)}, []))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    backend.add_special_tokens(["<s>", "</s>", "<|im_start|>", "<|im_end|>", "<|image_pad|>"])
    backend.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 256)])
    config = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "bos_token": "<s>",
        "eos_token": eos,
        "chat_template": dict(template) if isinstance(template, tuple) else template,
    }
    documents = {
        "tokenizer": backend.to_str(),
        "tokenizer_config": json.dumps(config),
        "preprocessor_config": json.dumps(QWEN2_VL_PROCESSOR),
        **files,
    }
    folder = specimens.written(name, **{f"{stem}.json": text.encode() for stem, text in documents.items()})
    return engine.load(folder / "tokenizer.json")


@contextmanager
def web_server(body):
    """Serves `body` on this machine. Gives its URL, and the list of the paths that were asked for."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/picture.png", requests
        finally:
            server.shutdown()

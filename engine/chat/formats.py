"""Which rules turn messages into a tokenizer's prompt: a Jinja template, or mistral-common."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from engine.chat.jinja import Jinja, named_tokens
from engine.chat.mistral import Mistral, mistral_format
from engine.chat.rendering import NoTemplate, Rendering, Request, TemplateError
from engine.errors import InspectorError
from engine.loading.chat_templates import DEFAULT
from engine.pipeline import ChatFormat
from engine.tokenizer import Tokenizer

MAX_TEMPLATE_CHARACTERS = 1_000_000
TOOL_TEMPLATE = "tool_use"
RESERVED_VARIABLES = (
    *("messages", "conversations", "tools", "chat_template", "return_assistant_tokens_mask"),
    *("add_generation_prompt", "continue_final_message"),
)
TAONET_TEMPLATE = """\
{% for message in messages %}
  {% if message.role == "user" %}
    {{- "<user>" + message.content + "<assistant>" -}}
  {% elif message.role == "assistant" %}
    {{- message.content + eos_token -}}
  {% endif %}
{% endfor %}
"""


Format = Jinja | Mistral
_variants: WeakKeyDictionary[Tokenizer, dict[bool, Tokenizer]] = WeakKeyDictionary()
"""Each keeps its pipeline from edit to edit, and goes when its original does."""


def templates_of(tokenizer: Tokenizer) -> Mapping[str, str]:
    """The model's own templates, by name."""
    is_taonet = tokenizer.blueprint.chat_format is ChatFormat.TAONET
    return {DEFAULT: TAONET_TEMPLATE} if is_taonet else tokenizer.blueprint.chat_templates


def has_chat_format(tokenizer: Tokenizer) -> bool:
    return tokenizer.blueprint.chat_format is ChatFormat.MISTRAL or bool(templates_of(tokenizer))


def own_template(tokenizer: Tokenizer, name: str | None, *, has_tools: bool) -> str | None:
    """The template that transformers would choose. None if there is none, or no default."""
    templates = templates_of(tokenizer)
    if name and name not in templates:
        known = f"Its templates: {', '.join(templates)}." if templates else "It has none."
        raise InspectorError(f"{tokenizer.name} has no chat template named {name!r}. {known}")
    return templates.get(name or (TOOL_TEMPLATE if has_tools and TOOL_TEMPLATE in templates else DEFAULT))


def format_for(tokenizer: Tokenizer, template: str | None) -> Format:
    if template is not None:
        if len(template) > MAX_TEMPLATE_CHARACTERS:
            raise TemplateError(f"The template is over {MAX_TEMPLATE_CHARACTERS:,} characters long.")
        return Jinja(template, named_tokens(tokenizer))
    if tokenizer.blueprint.chat_format is ChatFormat.MISTRAL:
        return mistral_format(tokenizer)
    if names := ", ".join(templates_of(tokenizer)):
        raise NoTemplate(f"{tokenizer.name} has no default chat template. Choose one of: {names}.")
    raise NoTemplate(
        f"{tokenizer.name} has no chat template. Open the model's instruction-tuned version, "
        "or give it a template."
    )


def for_templates(tokenizer: Tokenizer, *, add_special: bool = False) -> Tokenizer:
    """Whatever the user's options say, a template's special tokens are meant as such."""
    variant = tokenizer.with_options(add_special=add_special, parse_special=True)
    if variant is tokenizer:
        return tokenizer
    return _variants.setdefault(tokenizer, {}).setdefault(add_special, variant)


def render_stock(format: Format, requests: Sequence[Request]) -> tuple[bytes | None, ...]:
    """The texts of requests that recur from edit to edit. None for each that is refused."""
    return _render_stock(format, json.dumps(list(map(vars, requests))))


@lru_cache(maxsize=32)
def _render_stock(format: Format, requests: str) -> tuple[bytes | None, ...]:
    outcomes = format.render_all([Request(**request) for request in json.loads(requests)])
    return tuple(outcome.source if isinstance(outcome, Rendering) else None for outcome in outcomes)

"""Chat templates, rendered by transformers in its Jinja sandbox."""

from __future__ import annotations

import _thread
import re
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Any

MAX_MEMORY_BYTES = 4 << 30
MAX_CHARACTERS = 64 << 20
GENERATION_TAG = re.compile(r"\{%[-+]?\s*generation\s*[-+]?%\}")
TEMPLATE_FILE = "<template>"


class Overtime(BaseException):
    """Jinja swallows some kinds of Exception."""


def warm_up() -> None:
    import transformers.utils.chat_template_utils  # noqa: F401

    if sys.platform == "linux":
        import resource

        # One expression can ask for any amount, faster than a time limit can act.
        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        if most == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, most))


def render(template: str, requests: list[dict[str, Any]], seconds: float) -> list[dict[str, Any]]:
    """For each request its text, or its error. An error that every request would meet ends the list."""
    from jinja2 import TemplateSyntaxError

    warm_up()
    answers: list[dict[str, Any]] = []
    for request in requests:
        try:
            with _at_most(seconds):
                answers.append(_rendered(template, **request))
        except TemplateSyntaxError as error:
            return [{"error": error.message, "line": error.lineno, "fatal": True}]
        except Overtime as error:
            stopped = f"it was still running after {seconds:g} seconds, and was stopped"
            return [{"error": stopped, "line": _line_of(error), "fatal": True}]
        except MemoryError as error:
            answers.append({"error": "it takes too much memory", "line": _line_of(error)})
        except Exception as error:  # noqa: BLE001
            # A template can make any operation of Python fail.
            said = str(error).partition("Final message to continue")[0]
            answers.append({"error": said or type(error).__name__, "line": _line_of(error)})
    return answers


def _rendered(
    template: str,
    messages: list[Any],
    tools: list[Any],
    variables: dict[str, Any],
    generation_prompt: bool,
    continue_final: bool,
) -> dict[str, Any]:
    from transformers.utils.chat_template_utils import render_jinja_template

    tagged = bool(GENERATION_TAG.search(template))
    rendered: Any = render_jinja_template(
        conversations=[messages],
        tools=tools or None,
        chat_template=template,
        return_assistant_tokens_mask=tagged,
        continue_final_message=continue_final,
        add_generation_prompt=generation_prompt,
        **variables,
    )
    texts, spans = rendered
    if len(texts[0]) > MAX_CHARACTERS:
        raise OverflowError(f"it wrote more than {MAX_CHARACTERS:,} characters")
    return {"text": texts[0], "generated": spans[0] if tagged else None}


@contextmanager
def _at_most(seconds: float) -> Iterator[None]:
    """Stopping a template from within keeps the host alive, and tells which line was running."""

    def interrupt(*_: object) -> None:
        if expired:
            raise Overtime

    def expire() -> None:
        expired.append(True)
        _thread.interrupt_main()

    expired: list[bool] = []
    ignoring = signal.signal(signal.SIGINT, interrupt)
    timer = Timer(seconds, expire)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, ignoring)


def _line_of(error: BaseException) -> int | None:
    """Jinja rewrites the frames of an Exception to the template's lines. Others need looking up."""
    line = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if compiled := frame.f_globals.get("__jinja_template__"):
            line = compiled.get_corresponding_lineno(number)
        elif frame.f_code.co_filename == TEMPLATE_FILE:
            line = number
    return line

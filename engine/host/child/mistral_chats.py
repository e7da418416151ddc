"""Chats as mistral-common encodes them."""

from __future__ import annotations

import shutil
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

TEXT_PARTS = ("text", "thinking")
"""mistral-common downloads whatever any other part points to."""


def warm_up() -> None:
    import mistral_common.tokens.tokenizers.mistral  # noqa: F401


def encode(file: dict[str, Any], requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each request its ids, or its error."""
    from mistral_common.protocol.instruct.request import ChatCompletionRequest
    from pydantic import ValidationError

    tokenizer = _tokenizer(**file)
    answers: list[dict[str, Any]] = []
    for request in requests:
        try:
            _require_text(request["messages"])
            completion = ChatCompletionRequest.from_openai(
                request["messages"],
                request["tools"] or None,
                request["continue_final"],
                reasoning_effort=request["variables"].get("reasoning_effort"),
            )
            answers.append({"ids": tokenizer.encode_chat_completion(completion).tokens})
        except ValidationError as error:
            first = error.errors()[0]
            answers.append({"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"})
        except KeyError as error:
            answers.append({"error": f"{error} is missing"})
        except Exception as error:  # noqa: BLE001
            # It refuses with assertions and built-in errors as well as with its own.
            answers.append({"error": str(error) or type(error).__name__})
    return answers


def _require_text(messages: list[dict[str, Any]]) -> None:
    for message in messages:
        parts = message["content"] if isinstance(message.get("content"), list) else []
        if any(part.get("type") not in TEXT_PARTS for part in parts):
            raise ValueError("only text is supported here")


@lru_cache(maxsize=4)
def _tokenizer(path: str, name: str, digest: str) -> Any:
    """mistral-common tells the version by the file's `name`. `digest` only keys the cache."""
    from mistral_common.protocol.instruct.validator import ValidationMode
    from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

    with tempfile.TemporaryDirectory(prefix="tokinspect-") as folder:
        # This mode takes both a prompt and a finished conversation.
        return MistralTokenizer.from_file(shutil.copyfile(path, Path(folder, name)), ValidationMode.agnostic)

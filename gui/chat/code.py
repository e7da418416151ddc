"""The pages that hold code: the chat's JSON, and its tools."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QShowEvent

from engine import InspectorError
from engine.chat import Conversation, parse_record
from engine.chat.parsing import JsonError, parse_json, parse_tools
from engine.inputs import Text
from gui.chat.draft import Draft
from gui.state import State
from gui.widgets.editor import TrueTextEdit

TOOLS_HINT = (
    "The functions that the model may call, as a JSON list:\n"
    '[{"type": "function", "function": {"name": "get_weather", "description": "…", "parameters": {…}}}]'
)


class CodeEdit(TrueTextEdit):
    def __init__(self, state: State, name: str, hint: str) -> None:
        super().__init__(name, hint)
        self.marked_line: int | None = None
        self.setTabChangesFocus(True)
        self.refused.connect(state.failed)

    def mark_line(self, number: int | None) -> None:
        """Tint the line of an error, counting from 1."""
        lines = self.source.split(b"\n", number) if number else []
        self.marked_line = number if number and number <= len(lines) else None
        if not self.marked_line:
            self.set_marks()
            return
        byte_start = sum(len(line) + 1 for line in lines[: self.marked_line - 1])
        self.set_marks(range(byte_start, byte_start + len(lines[self.marked_line - 1])))
        if not self.hasFocus():
            self.reveal(byte_start)


class JsonPage(CodeEdit):
    """Shows the conversation, or a part of it. The user's own layout stays until it changes elsewhere."""

    def __init__(
        self,
        draft: Draft,
        name: str,
        hint: str,
        write: Callable[[Conversation], str],
        read: Callable[[str, Conversation], Conversation],
    ) -> None:
        super().__init__(draft.state, name, hint)
        self._draft, self._write, self._read = draft, write, read
        self._lane = f"chat {name}"
        self._written: Conversation | None = None
        self.edited.connect(self._parse)
        draft.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow(None)

    def _follow(self, origin: QObject | None) -> None:
        conversation, shown = self._draft.conversation, self._written
        if origin is self or conversation is shown:
            return
        self._draft.state.workers.cancel(self._lane)
        self._draft.forgive(self)
        if self.isVisible():
            self._written = conversation
            text = Text(self._write(conversation).encode(errors="backslashreplace"))
            if shown:
                # What was here, however broken, is one Undo away.
                self.open_text(text)
            else:
                self.set_source(text.source)

    def _parse(self) -> None:
        work = partial(self._read, self.source.decode(), self._draft.conversation)
        self._draft.state.workers.run(self._lane, work, self._accept, failed=self._refuse)

    def _accept(self, conversation: Conversation) -> None:
        self._written = conversation
        self.mark_line(None)
        self._draft.change(self, conversation=conversation)

    def _refuse(self, error: InspectorError) -> None:
        self.mark_line(error.line if isinstance(error, JsonError) else None)
        self._draft.refuse(self, error)


def record_page(draft: Draft) -> JsonPage:
    def read(text: str, before: Conversation) -> Conversation:
        return parse_record(parse_json(text if text.strip() else "[]", "The chat"), before.folder)

    hint = 'Paste a list of messages, an object with "messages" and "tools", or a ShareGPT record.'
    return JsonPage(draft, "Chat as JSON", hint, Conversation.as_json, read)


def tools_page(draft: Draft) -> JsonPage:
    def write(conversation: Conversation) -> str:
        return json.dumps(conversation.tools, indent=2, ensure_ascii=False) if conversation.tools else ""

    def read(text: str, before: Conversation) -> Conversation:
        return replace(before, tools=parse_tools(text))

    return JsonPage(draft, "Tools", TOOLS_HINT, write, read)

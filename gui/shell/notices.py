"""What the two banners say, and for how long."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject

from engine import InspectorError, Note
from gui.shell.opener import Opener
from gui.state import State
from gui.widgets.banner import Banner, Message, Severity


class Topic(Enum):
    """A new message replaces the last one on its topic."""

    OPENING = auto()
    FAILURE = auto()
    CHANGED_FILES = auto()
    CAVEAT = auto()


class Alerts(QObject):
    """Errors and warnings, which follow from something that the user did."""

    def __init__(self, state: State, opener: Opener) -> None:
        super().__init__(opener)
        self.banner = Banner("Alerts")
        self._state, self._opener = state, opener
        self._messages: dict[Topic, Message] = {}
        self.banner.dismissed.connect(self._forget)
        opener.began.connect(lambda: self._withdraw(Topic.OPENING, Topic.FAILURE))
        opener.reported.connect(partial(self._post, Topic.OPENING))
        state.failed.connect(self._show_failure)
        state.text_changed.connect(self._show_caveat)
        state.input_changed.connect(self._after_input)
        state.encoding_changed.connect(self._after_encoding)

    def show_changed_files(self, names: list[str]) -> None:
        if names:
            text, buttons = f"Changed on disk: {', '.join(names)}.", {"Reload": self._opener.reload_tokenizer}
            self._post(Topic.CHANGED_FILES, Message(text, Severity.WARNING, buttons))
        else:
            self._withdraw(Topic.CHANGED_FILES)

    def _show_failure(self, error: InspectorError) -> None:
        # An error in the input is shown beside the input.
        if error is not self._state.input_error:
            self._post(Topic.FAILURE, Message(str(error), Severity.ERROR))

    def _show_caveat(self) -> None:
        text = self._state.text
        if not text.caveat:
            self._withdraw(Topic.CAVEAT)
        elif self._opener.is_replacing_text:
            buttons = {"Change the Encoding…": self._opener.change_charset}
            self._post(Topic.CAVEAT, Message(text.caveat, Severity.WARNING, buttons))

    def _after_input(self) -> None:
        # A text that was dropped along with a bad tokenizer must not wipe out the error.
        if not self._opener.is_replacing_text:
            self._withdraw(Topic.OPENING)

    def _after_encoding(self) -> None:
        if self._state.encoding is not None:
            self._withdraw(Topic.FAILURE)

    def _post(self, topic: Topic, message: Message) -> None:
        self._messages[topic] = message
        self._show()

    def _withdraw(self, *topics: Topic) -> None:
        if withdrawn := self._messages.keys() & topics:
            for topic in withdrawn:
                del self._messages[topic]
            self._show()

    def _forget(self, dismissed: Message) -> None:
        self._withdraw(*(topic for topic, message in self._messages.items() if message is dismissed))

    def _show(self) -> None:
        self.banner.show_messages([self._messages[topic] for topic in Topic if topic in self._messages])


class Notes(QObject):
    """The engine's notes on the encoding, which come and go as the user types."""

    def __init__(self, parent: QObject, state: State) -> None:
        super().__init__(parent)
        self.banner = Banner("Notes")
        self._state = state
        self._aside: Message | None = None
        self._is_wanted = True
        self._dismissed: set[tuple[str, str]] = set()
        self.banner.dismissed.connect(lambda message: self._dismissed.add(self._key(message.text)))
        state.notes_changed.connect(self._show)

    def show_aside(self, message: Message | None) -> None:
        """A message from elsewhere, which stands after the notes until the next call."""
        self._aside = message
        self._show()

    def set_wanted(self, wanted: bool) -> None:
        """Away from the tokens that they are about, notes would seem to be about something else."""
        self._is_wanted = wanted
        self._show()

    def _key(self, text: str) -> tuple[str, str]:
        return self._state.tokenizer.source if self._state.tokenizer else "", text

    def _show(self) -> None:
        every = (*map(self._message, self._state.notes), self._aside)
        messages = [message for message in every if message and self._is_wanted]
        self.banner.show_messages([each for each in messages if self._key(each.text) not in self._dismissed])

    def _message(self, note: Note) -> Message:
        buttons: dict[str, Callable[[], object]] = {}
        if note.tokens:
            buttons["Show"] = partial(self._select, note.tokens)
        if note.remedy and not note.automatic:
            buttons[note.remedy_label or "Apply"] = partial(self._state.set_options, note.remedy)
        return Message(note.message, Severity.NOTE, buttons, buttons.get("Show"))

    def _select(self, tokens: range) -> None:
        # Notes arrive a moment after their encoding, so these may be of the one before.
        self._state.select(range(len(self._state.encoding or ()))[tokens.start : tokens.stop])

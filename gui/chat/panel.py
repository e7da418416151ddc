"""Puts the Chat input together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSignalBlocker, QSize
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QLineEdit, QStackedWidget

from engine import InspectorError
from engine.chat import Chat, Conversation, pictures, records
from engine.chat.parsing import parse_variables
from engine.loading import chat_templates
from gui.actions import Action, Menu
from gui.chat.code import record_page, tools_page
from gui.chat.draft import Draft
from gui.chat.messages import MessagesPage
from gui.chat.stepper import Stepper
from gui.chat.template import TemplatePage
from gui.parts import InputPanel
from gui.state import State
from gui.widgets import layouts, plain
from gui.widgets.file_dialogs import ask_for_files

LINES = 14
TITLES = MESSAGES, JSON, TOOLS, TEMPLATE = "Messages", "JSON", "Tools", "Template"


class ChatPanel(InputPanel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.draft = draft = Draft(state, self)
        self.messages, self.template = MessagesPage(draft), TemplatePage(draft)
        self.json, self.tools, self.stepper = record_page(draft), tools_page(draft), Stepper(draft)
        self.generation_prompt = QCheckBox("&Generation prompt")
        self.generation_prompt.setToolTip("End with the header of the assistant's next turn, as in serving.")
        self.continue_final = QCheckBox("&Continue last message")
        self.continue_final.setToolTip("Leave the last message open, for the model to go on with it.")
        self.variables = plain.named(QLineEdit(placeholderText="such as enable_thinking=false"), "Variables")
        self.variables.setToolTip("Further variables for the template: NAME=VALUE, with values in JSON.")
        self.mask_line = plain.ElidedLabel()
        self._pages, self._page_buttons = QStackedWidget(), QButtonGroup(self)
        self._lay_out()

        self._page_buttons.idToggled.connect(self._turn_page)
        self.generation_prompt.toggled.connect(
            lambda on: self._switch(on, self.continue_final.isChecked() and not on)
        )
        self.continue_final.toggled.connect(
            lambda on: self._switch(self.generation_prompt.isChecked() and not on, on)
        )
        self.variables.textChanged.connect(self._take_variables)
        # Last, so that each page has dropped its outdated faults by then.
        draft.changed.connect(self._after_change)
        state.encoding_changed.connect(self._show_mask)

    def sizeHint(self) -> QSize:
        return QSize(400, LINES * self.fontMetrics().lineSpacing())

    def activate(self) -> None:
        if self.isVisible():
            self.state.set_input(self.draft.input)

    def declared_actions(self) -> Sequence[Action]:
        stepper, messages = self.stepper, self.messages
        return [
            Action(Menu.FILE, 0, "Open a C&hat…", self._ask_for_files),
            Action(Menu.FILE, 0, "Load a Chat Te&mplate…", self.template.ask_for_file),
            Action(Menu.EDIT, 40, "Add a &Message", self._add_message, "Ctrl+Return"),
            Action(Menu.EDIT, 40, "A&dd a Picture…", messages.ask_for_pictures),
            Action(Menu.EDIT, 40, "Move the Message Up", partial(messages.shift, -1), "Alt+Up"),
            Action(Menu.EDIT, 40, "Move the Message Down", partial(messages.shift, 1), "Alt+Down"),
            Action(Menu.VIEW, 35, "Next Record", stepper.next.click, "F8", enabled=stepper.next.isVisible),
            Action(
                Menu.VIEW,
                35,
                "Previous Record",
                stepper.previous.click,
                "Shift+F8",
                enabled=stepper.next.isVisible,
            ),
        ]

    def show_page(self, title: str) -> None:
        self._page_buttons.button(TITLES.index(title)).setChecked(True)

    def reveal(self, subject: object) -> None:
        """`subject` is a `Conversation`, a `Chat`, or a tuple of paths."""
        match subject:
            case Conversation():
                self.draft.restructure(subject)
            case Chat():
                self._switch(subject.generation_prompt, subject.continue_final)
                self.draft.change(template=subject.template)
                self.draft.restructure(subject.conversation)
            case tuple():
                self._open(subject)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        if is_mine := all(_is_picture(path) or _is_template(path) or _is_chat(path) for path in paths):
            self._open(paths)
        return is_mine

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("generation_prompt", self.generation_prompt.isChecked())

    def restore_layout(self, settings: QSettings) -> None:
        self.generation_prompt.setChecked(bool(settings.value("generation_prompt", False, bool)))

    def _lay_out(self) -> None:
        top = layouts.row(spacing=2)
        pages = (self.messages, self.json, self.tools, self.template)
        for index, (title, page) in enumerate(zip(TITLES, pages, strict=True)):
            button = plain.flat_button(title, f"Edit the {title if title == JSON else title.lower()}")
            button.setCheckable(True)
            button.setChecked(not index)
            self._page_buttons.addButton(button, index)
            self._pages.addWidget(page)
            top.addWidget(button)
        open_button = plain.flat_button("Open…", "Open a chat, a template or a picture")
        open_button.clicked.connect(self._ask_for_files)
        top.addSpacing(12)
        top.addWidget(self.mask_line, 1)
        top.addWidget(self.stepper)
        top.addWidget(open_button)
        caption = plain.buddy("Variab&les", self.variables)
        bottom = layouts.row(self.generation_prompt, self.continue_final, caption, self.variables)
        bottom.insertSpacing(2, 12)
        layouts.column(
            top, self._pages, bottom, on=self, stretched=[self._pages], spacing=2, margins=(0, 2, 0, 0)
        )
        self.setFocusProxy(self.messages)

    def _turn_page(self) -> None:
        self._pages.setCurrentIndex(self._page_buttons.checkedId())
        self.setFocusProxy(self._pages.currentWidget() or self.messages)

    def _ask_for_files(self) -> None:
        ask_for_files(self, "Open a Chat", self._open)

    def _open(self, paths: Sequence[Path]) -> None:
        if templates := list(filter(_is_template, paths)):
            self.template.load(templates)
        if chats := [path for path in paths if not _is_picture(path) and not _is_template(path)]:
            self.stepper.open(chats[0])
        if dropped := list(filter(_is_picture, paths)):
            self.messages.drop_pictures(dropped)
            self.show_page(MESSAGES)

    def _add_message(self) -> None:
        self.show_page(MESSAGES)
        self.messages.add_message()

    def _switch(self, generation_prompt: bool, continue_final: bool) -> None:
        """At most one of the two is on."""
        for box, on in (self.generation_prompt, generation_prompt), (self.continue_final, continue_final):
            with QSignalBlocker(box):
                box.setChecked(on)
        self.draft.change(generation_prompt=generation_prompt, continue_final=continue_final)

    def _take_variables(self, text: str) -> None:
        try:
            self.draft.change(self.variables, variables=parse_variables(text))
        except InspectorError as error:
            self.draft.refuse(self.variables, error)

    def _after_change(self) -> None:
        chat = self.draft.chat
        tool_count = f" ({len(chat.conversation.tools)})" if chat.conversation.tools else ""
        for title, suffix in (TOOLS, tool_count), (TEMPLATE, "" if chat.template is None else " (yours)"):
            self._page_buttons.button(TITLES.index(title)).setText(title + suffix)
        self.activate()

    def _show_mask(self) -> None:
        encoding = self.draft.encoding
        self.mask_line.say("" if encoding is None else encoding.mask_in_words())


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in pictures.SUFFIXES


def _is_template(path: Path) -> bool:
    return path.suffix.lower() in chat_templates.SUFFIXES or path.name == "chat_template.json"


def _is_chat(path: Path) -> bool:
    return path.suffix.lower() in records.LINE_SUFFIXES or records.holds_chats(path)

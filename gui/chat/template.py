"""The Template page: the model's Jinja, to read, edit or replace."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from engine.chat import TemplateError, has_chat_format
from engine.chat.formats import templates_of
from engine.inputs import Text
from engine.loading.chat_templates import read_template_file
from gui.chat.code import CodeEdit
from gui.chat.draft import Draft
from gui.widgets import layouts, plain
from gui.widgets.file_dialogs import ask_for_files

AUTOMATIC = "Automatic"
WITHOUT_JINJA = "This model's chats are encoded by its own library, without a template."
WITHOUT_ANY = "This model has no chat template."
INVITATION = "Type or paste one in Jinja here, or drop its file."


class TemplatePage(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft, self._state = draft, draft.state
        self.editor = CodeEdit(draft.state, "Chat template", "")
        self.names = plain.named(QComboBox(), "Named template")
        self.names.setToolTip(f"{AUTOMATIC} takes tool_use for a chat with tools, and otherwise default.")
        self.status = plain.ElidedLabel()
        load = plain.flat_button("Load…", "Load a template from a file")
        self.reset = plain.flat_button("Reset", "Go back to the model's own template")
        footer = layouts.row(self.names, load, self.reset, self.status, stretched=[self.status])
        layouts.column(self.editor, footer, on=self, spacing=2)
        self.setFocusProxy(self.editor)

        load.clicked.connect(self.ask_for_file)
        self.reset.clicked.connect(lambda: draft.change(template=None))
        self.names.activated.connect(self._take_name)
        self.editor.edited.connect(self._take_edit)
        draft.changed.connect(self._show)
        self._state.tokenizer_changed.connect(self._list_names)
        self._state.encoding_changed.connect(self._mark_error)
        self._list_names()

    def ask_for_file(self) -> None:
        ask_for_files(self, "Load a Chat Template", self.load, several=False)

    def load(self, paths: Sequence[Path]) -> None:
        self._state.workers.run("chat template", partial(read_template_file, paths[0]), self._adopt)

    def _adopt(self, template: str) -> None:
        self._draft.change(template=template)

    def _take_edit(self) -> None:
        self._draft.change(template=self.editor.source.decode())

    def _take_name(self, index: int) -> None:
        self._draft.change(template=None, template_name=self.names.itemText(index) if index else None)

    def _list_names(self) -> None:
        tokenizer, chosen = self._state.tokenizer, self._draft.chat.template_name
        names = list(templates_of(tokenizer)) if tokenizer else []
        self.names.clear()
        self.names.addItems([AUTOMATIC, *names])
        self.names.setCurrentText(chosen or AUTOMATIC)
        self.names.setVisible(names not in ([], ["default"]))
        has_format = tokenizer and has_chat_format(tokenizer) and not names
        self.editor.setPlaceholderText(f"{WITHOUT_JINJA if has_format else WITHOUT_ANY} {INVITATION}")
        if chosen and chosen not in names:
            self._draft.change(template_name=None)
        self._show()

    def _show(self) -> None:
        chat, tokenizer = self._draft.chat, self._state.tokenizer
        template = chat.template_for(tokenizer) if tokenizer else chat.template
        if (source := (template or "").encode(errors="replace")) != self.editor.source:
            if self.reset.isEnabled() and self.editor.source:
                # An edited template that is replaced is one Undo away.
                self.editor.open_text(Text(source))
            else:
                self.editor.set_source(source)
        self.reset.setEnabled(chat.template is not None)
        own = "The model's own template. Edits show at once, and change no file." if template else ""
        self.status.setText(own if chat.template is None else "Your template, in place of the model's.")

    def _mark_error(self) -> None:
        error = self._state.input_error
        self.editor.mark_line(error.line if isinstance(error, TemplateError) else None)

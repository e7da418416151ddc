"""Puts the parts of the Inspect tab together, and ties the view and the table to the state."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from gui import registry
from gui.inspect.details import Details
from gui.inspect.parts import InputPanel
from gui.inspect.table import TokenTable
from gui.shell.tabs import Tabs
from gui.state import State
from gui.tab import Tab
from gui.widgets.tokens import TokenView


class InspectTab(Tab):
    painted = Signal(object)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.panels = Tabs(state, registry.INPUT_PANELS)
        self.view, self.table, self.details = TokenView(), TokenTable(), Details(state)
        rows = QSplitter(Qt.Orientation.Vertical)
        for widget in self.panels, self.view, self.table:
            rows.addWidget(widget)
        rows.setSizes([250, 400, 150])
        columns = QSplitter()
        columns.addWidget(rows)
        columns.addWidget(self.details)
        columns.setSizes([1000, 340])
        QVBoxLayout(self).addWidget(columns)
        self.view.painted.connect(self.painted)
        self.view.selected.connect(state.select)
        self.table.selected.connect(state.select)
        state.selection_changed.connect(lambda: self.view.set_selection(state.selection))
        state.encoding_changed.connect(lambda: self.view.set_encoding(state.encoding))
        state.encoding_changed.connect(lambda: self.table.set_encoding(state.encoding))
        self.panels.front_changed.connect(self._activate)
        state.asked.connect(self._answer)

    def _activate(self) -> None:
        assert isinstance(self.panels.front, InputPanel)
        self.panels.front.activate()
        self.actions_changed.emit()

    def _answer(self, title: str) -> None:
        if title in self.panels.titles:
            self.state.asked.emit("Inspect", None)

    def declared_actions(self):
        return self.panels.front.declared_actions()

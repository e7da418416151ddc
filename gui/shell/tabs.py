"""The row of tabs, each of which is imported and built when it is first shown."""

from collections.abc import Mapping
from pkgutil import resolve_name

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from gui.shell.settings import group
from gui.state import State
from gui.tab import Tab


class Tabs(QTabWidget):
    front_changed = Signal()

    def __init__(self, state: State, settings: QSettings, classes: Mapping[str, str]) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setAccessibleName("Views")
        self._state, self._settings, self._classes = state, settings, classes
        self._built: dict[str, Tab] = {}
        self.titles = list(classes)
        for title in classes:
            page = QWidget()
            QVBoxLayout(page).setContentsMargins(0, 0, 0, 0)
            self.addTab(page, title)
        self._build(self.titles[0])
        self.currentChanged.connect(self._turn_to)
        state.asked.connect(self._answer)

    @property
    def front(self) -> Tab:
        return self._build(self.titles[self.currentIndex()])

    def bring_forward(self, title: str) -> Tab:
        self.setCurrentIndex(self.titles.index(title))
        return self.front

    def save_layouts(self) -> None:
        for title, tab in self._built.items():
            with group(self._settings, title):
                tab.save_layout(self._settings)

    def _build(self, title: str) -> Tab:
        if title not in self._built:
            try:  # TEMPORARY
                kind = resolve_name(self._classes[title])
            except (ModuleNotFoundError, AttributeError):
                kind = Tab
            self._built[title] = tab = kind(self._state)
            page = self.widget(self.titles.index(title))
            layout = page.layout() if page else None
            assert layout is not None
            layout.addWidget(tab)
            with group(self._settings, title):
                tab.restore_layout(self._settings)
        return self._built[title]

    def _turn_to(self) -> None:
        self.front.show()
        self.front_changed.emit()

    def _answer(self, title: str, subject: object) -> None:
        self.bring_forward(title).reveal(subject)

"""The row of tabs, each of which is imported and built when it is first shown."""

from collections.abc import Mapping
from pkgutil import resolve_name

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from gui.settings import group
from gui.state import State
from gui.tab import Tab
from gui.widgets import layouts

Policy = QSizePolicy.Policy


class Tabs(QTabWidget):
    front_changed = Signal()
    actions_changed = Signal()

    def __init__(self, state: State, classes: Mapping[str, str], name: str = "Views") -> None:
        super().__init__(documentMode=True)
        self.tabBar().setAccessibleName(name)
        self._state, self._classes = state, classes
        self._settings: QSettings | None = None
        self._built: dict[str, Tab] = {}
        self.titles = list(classes)
        self._pages = [QWidget() for _ in classes]
        for page, title in zip(self._pages, classes, strict=True):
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

    def restore_layouts(self, settings: QSettings) -> None:
        # A tab that is built later needs the same group, which `settings` will have left by then.
        self._settings = QSettings(settings.fileName(), settings.format(), self)
        self._settings.beginGroup(settings.group())
        for title in self._built:
            self._restore_layout(title)

    def save_layouts(self, settings: QSettings) -> None:
        for title, tab in self._built.items():
            with group(settings, title):
                tab.save_layout(settings)

    def _restore_layout(self, title: str) -> None:
        if self._settings:
            with group(self._settings, title):
                self._built[title].restore_layout(self._settings)

    def _build(self, title: str) -> Tab:
        if title not in self._built:
            self._built[title] = tab = resolve_name(self._classes[title])(self._state)
            tab.actions_changed.connect(self.actions_changed)
            layouts.column(tab, on=self._pages[self.titles.index(title)])
            self._restore_layout(title)
        return self._built[title]

    def _turn_to(self) -> None:
        self.front.show()
        # Otherwise every page would be held to the least size of the largest.
        for page in self._pages:
            policy = Policy.Preferred if page is self.currentWidget() else Policy.Ignored
            page.setSizePolicy(policy, policy)
        self.updateGeometry()
        if self.front.focusProxy() and not self.tabBar().hasFocus():
            self.front.setFocus()
        self.front_changed.emit()

    def _answer(self, title: str, subject: object) -> None:
        if title in self.titles:
            self.bring_forward(title).reveal(subject)

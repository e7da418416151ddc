"""A layout that sets its widgets in a row, and wraps them as words wrap."""

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

GAP = QSize(14, 4)


class FlowLayout(QLayout):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        """The size of one row that holds everything."""
        return QSize(sum(item.sizeHint().width() + GAP.width() for item in self._shown), self._row_height())

    def minimumSize(self) -> QSize:
        return QSize(0, self._row_height())

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        corner = area.topLeft() + QPoint(0, max(0, area.height() - self.heightForWidth(area.width())) // 2)
        for item, place in zip(self._shown, self._places(area.width()), strict=True):
            item.setGeometry(place.translated(corner))

    @property
    def _shown(self) -> list[QLayoutItem]:
        return [item for item in self._items if not item.isEmpty()]

    def _row_height(self) -> int:
        return max((item.sizeHint().height() for item in self._items), default=0)

    def _places(self, width: int) -> list[QRect]:
        places, left, top, height = [], 0, 0, self._row_height()
        for item in self._shown:
            item_width = item.sizeHint().width()
            if left and left + item_width > width:
                left, top = 0, top + height + GAP.height()
            places.append(QRect(left, top, item_width, height))
            left += item_width + GAP.width()
        return places

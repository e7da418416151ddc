"""What the views that paint their own contents have in common."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QAbstractSlider, QWidget

from gui.theme import theme_of

PLACEHOLDER_MARGIN = 40
SliderAction = QAbstractSlider.SliderAction


def paint_placeholder(viewport: QWidget, text: str) -> None:
    """Says why a view is empty, or what would fill it."""
    area = viewport.rect().adjusted(PLACEHOLDER_MARGIN, 0, -PLACEHOLDER_MARGIN, 0)
    with QPainter(viewport) as painter:
        painter.setPen(theme_of(viewport.palette()).faint)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


class AnchoredView(QAbstractScrollArea):
    """Its whole height is never known. It hangs from the first row on screen, and its bar counts tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.placeholder = ""
        self._hidden_pixels = 0
        """How much of the first row lies above the screen."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().actionTriggered.connect(self._follow_bar)
        self.verticalScrollBar().valueChanged.connect(self._jump)

    def set_placeholder(self, text: str) -> None:
        """What to say while there are no tokens."""
        if text != self.placeholder:
            self.placeholder = text
            self.viewport().update()

    def scroll_by(self, pixels: int) -> None:
        self._hidden_pixels += pixels
        self._settle()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_by(-(event.pixelDelta().y() or event.angleDelta().y()))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The bar's units are not pixels, so there is nothing to shift."""

    @property
    def _cell_height(self) -> int:
        raise NotImplementedError

    def _settle(self) -> None:
        """Anchor at the first row on screen, leave no gap below the last, and set the bar to match."""
        raise NotImplementedError

    def _jump(self, value: int) -> None:
        """Go to where the bar has this value."""
        raise NotImplementedError

    def _set_bar(self, value: int, maximum: int, page: int) -> None:
        bar = self.verticalScrollBar()
        if not bar.isSliderDown():
            with QSignalBlocker(bar):
                bar.setRange(0, maximum)
                bar.setPageStep(max(1, page))
                bar.setValue(value)

    def _follow_bar(self, action: int) -> None:
        step, page = 2 * self._cell_height, self.viewport().height() - self._cell_height
        distances = {
            SliderAction.SliderSingleStepAdd: step,
            SliderAction.SliderSingleStepSub: -step,
            SliderAction.SliderPageStepAdd: page,
            SliderAction.SliderPageStepSub: -page,
        }
        if pixels := distances.get(SliderAction(action)):
            self.scroll_by(pixels)

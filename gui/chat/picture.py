"""A message's picture, with its cost in tokens and the limits that decide it."""

from functools import partial

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QFormLayout, QPushButton, QSpinBox, QWidget

from engine import InspectorError
from engine.chat import PixelLimits
from engine.chat.editing import Row
from engine.chat.pictures import Picture, fetch_picture, thumbnail
from engine.chat.result import PlacedPicture
from engine.chat.vision import MAX_PIXEL_LIMIT, NEEDS_TORCH, has_torch
from gui.chat.draft import Draft
from gui.chat.picture_grid import GridView
from gui.widgets import layouts, plain

THUMBNAIL_PIXELS = 1200
PIXEL_STEP = 28 * 28 * 64


class PicturePane(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft, self._state = draft, draft.state
        self._row: Row | None = None
        self._drawn: Picture | None = None
        self.view = GridView(draft.state)
        self.cost, self.facts = plain.emphasised(plain.label()), plain.label(wrap=True, selectable=True)
        self.fetch = QPushButton("Fetch from the Web")
        self.least, self.most = (self._limit_box(name) for name in ("Least pixels", "Most pixels"))
        self.positions = QCheckBox("Positions")
        self.positions.setChecked(draft.chat.positions)
        self.positions.setEnabled(has_torch())
        about = "Each token's time, row and column, from the model's get_rope_index."
        self.positions.setToolTip(about if has_torch() else NEEDS_TORCH)
        self._limits = QWidget()
        self._lay_out()
        self.fetch.clicked.connect(self._fetch)
        self.positions.toggled.connect(lambda wanted: draft.change(self, positions=wanted))
        self._state.encoding_changed.connect(self._show)

    @property
    def placed(self) -> PlacedPicture | None:
        encoding, row = self._draft.encoding, self._row
        if encoding is None or row is None:
            return None
        place = row.message, row.part
        return next((p for p in encoding.pictures if (p.picture.message, p.picture.part) == place), None)

    def show_row(self, row: Row | None) -> None:
        self._row = row
        self._show()

    def _limit_box(self, name: str) -> QSpinBox:
        box = plain.named(QSpinBox(maximum=MAX_PIXEL_LIMIT, singleStep=PIXEL_STEP), name)
        box.setKeyboardTracking(False)
        box.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{MAX_PIXEL_LIMIT:,} (own)") + 30)
        box.setGroupSeparatorShown(True)
        box.setSpecialValueText("model's own")
        box.setToolTip("A picture is resized to lie between these areas. 0 keeps the model's own.")
        box.valueChanged.connect(self._take_limits)
        return box

    def _lay_out(self) -> None:
        form = QFormLayout(self._limits)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(2)
        form.addRow("Min pixels", self.least)
        form.addRow("Max pixels", self.most)
        heading = layouts.row(self.cost, self.positions, stretched=[self.cost])
        side = layouts.column(heading, self.facts, self.fetch, self._limits, spacing=2)
        side.addStretch()
        layouts.row(side, self.view, on=self, stretched=[self.view])
        self.setFocusProxy(self.most)

    def _take_limits(self) -> None:
        self._draft.change(
            self, pixel_limits=PixelLimits(self.least.value() or None, self.most.value() or None)
        )

    def _show(self) -> None:
        self.view.placed = placed = self.placed
        picture, grid = (placed.picture, placed.grid) if placed else (None, None)
        cost, *facts = placed.facts() if placed and grid else ("Not counted", _excuse(picture))
        self.cost.setText(cost)
        self.facts.setText("\n".join(facts))
        self.fetch.setVisible(bool(picture and picture.awaits_fetching))
        self.positions.setVisible(bool(grid and grid.merge))
        # Limits that were refused must stay in reach.
        self._limits.setVisible(bool(grid and grid.merge) or self._draft.chat.pixel_limits != PixelLimits())
        for box, limit in zip((self.least, self.most), (grid and grid.pixel_limits) or (), strict=False):
            box.setSpecialValueText("model's own" if box.value() else f"{limit:,} (own)")
        if (picture and picture.content) != (self._drawn and self._drawn.content):
            self._drawn, self.view.image = picture, QImage()
            self._state.workers.cancel("thumbnail")
            if picture and picture.size:
                work = partial(thumbnail, picture, THUMBNAIL_PIXELS)
                self._state.workers.run("thumbnail", work, self._show_pixels, failed=self._refuse_pixels)
        self.view.update()

    def _show_pixels(self, pixels: tuple[int, int, bytes]) -> None:
        width, height, data = pixels
        self.view.image = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        self.view.update()

    def _refuse_pixels(self, error: InspectorError) -> None:
        self._state.failed.emit(InspectorError(f"The picture is not shown: {error}."))

    def _fetch(self) -> None:
        if placed := self.placed:
            url = placed.picture.address
            keep = partial(self._keep, url)
            self._state.workers.run("fetch", partial(fetch_picture, url), keep, label="Fetching a picture")

    def _keep(self, url: str, data: bytes) -> None:
        self._draft.change(self, fetched={**self._draft.chat.fetched, url: data})


def _excuse(picture: Picture | None) -> str:
    if not picture:
        return ""
    reason = picture.problem or "this model has no image processor"
    return f"{reason[0].upper()}{reason[1:]}."

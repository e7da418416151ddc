"""The icon in each system's format, drawn from the one SVG file."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import resources

SOURCE = resources.FOLDER / "icon.svg"


def write(path: Path, pixels: int = 1024) -> str:
    """The suffix names the format. Pillow adds the smaller sizes that .ico and .icns hold."""
    image = QImage(pixels, pixels, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGBA", (pixels, pixels), bytes(image.constBits())).save(path)
    return str(path)

"""Light or dark. The palette carries the choice to everything that paints."""

from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from gui.actions import Action, Menu
from gui.theme import dark_palette

SCHEMES = {
    "system": ("&Follow the System's Colours", Qt.ColorScheme.Unknown),
    "light": ("&Light", Qt.ColorScheme.Light),
    "dark": ("&Dark", Qt.ColorScheme.Dark),
}


def restore_appearance(settings: QSettings) -> None:
    scheme, hints = SCHEMES[_chosen(settings)][1], QGuiApplication.styleHints()
    hints.setColorScheme(scheme)
    # Under a plain X11 window manager, Qt has no colours of its own to change to.
    is_ignored = scheme is Qt.ColorScheme.Dark and hints.colorScheme() is not scheme
    QApplication.setPalette(dark_palette() if is_ignored else QPalette())


def appearance_actions(settings: QSettings) -> list[Action]:
    def choose(name: str) -> None:
        settings.setValue("appearance", name)
        restore_appearance(settings)

    def is_chosen(name: str) -> bool:
        return _chosen(settings) == name

    return [
        Action(Menu.VIEW, 95, text, partial(choose, name), checked=partial(is_chosen, name))
        for name, (text, _) in SCHEMES.items()
    ]


def _chosen(settings: QSettings) -> str:
    name = str(settings.value("appearance"))
    return name if name in SCHEMES else "system"

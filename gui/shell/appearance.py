"""Light or dark. The palette carries the choice to everything that paints."""

from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication

from gui.actions import Action, Menu

SCHEMES = {
    "system": ("Follow the &System's Colours", Qt.ColorScheme.Unknown),
    "light": ("&Light", Qt.ColorScheme.Light),
    "dark": ("&Dark", Qt.ColorScheme.Dark),
}


def restore_appearance(settings: QSettings) -> None:
    QGuiApplication.styleHints().setColorScheme(SCHEMES[_chosen(settings)][1])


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

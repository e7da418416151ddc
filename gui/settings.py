"""What the window remembers between launches. The user's text is never part of it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from engine import InspectorError, Tokenizer, load
from engine.folders import app_folder

FORMAT_VERSION = "1"
MAX_RECENT = 12


@dataclass(frozen=True)
class Recipe:
    """All that it takes to open a tokenizer again as it was."""

    source: str
    reading: str = ""
    options: Mapping[str, object] = field(default_factory=dict)
    consent: str = ""
    """The digest of the code that the user agreed to run."""
    name: str = field(default="", compare=False)
    """What the tokenizer is called, where that is known before it is opened."""

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> "Recipe":
        changed = {
            option.name: option.value for option in tokenizer.options if option.value != option.default
        }
        reading = tokenizer.reading if len(tokenizer.readings) > 1 else ""
        consent = tokenizer.files.consent
        return cls(
            tokenizer.source, reading, changed, consent if isinstance(consent, str) else "", tokenizer.name
        )

    @property
    def title(self) -> str:
        path = Path(self.source)
        return self.name or (path.name if path.is_absolute() else self.source)

    def load(self, *, refresh: bool = False) -> Tokenizer:
        """For a worker. Options that the tokenizer no longer takes are left at their defaults."""
        tokenizer = load(
            self.source,
            reading=self.reading or None,
            trust_remote_code=self.consent or False,
            refresh=refresh,
        )
        options = {name: value for name, value in self.options.items() if name in tokenizer.settings}
        with suppress(InspectorError):
            tokenizer = tokenizer.with_options(**options)
        return tokenizer


def open_settings(folder: Path | None = None) -> QSettings:
    """Settings that are damaged, or in another format, start afresh."""
    path = (folder or app_folder("config")) / "window.ini"
    settings = QSettings(str(path), QSettings.Format.IniFormat)
    if settings.value("version") != FORMAT_VERSION or settings.status() != QSettings.Status.NoError:
        settings.clear()
        settings.setValue("version", FORMAT_VERSION)
    return settings


@contextmanager
def group(settings: QSettings, name: str) -> Iterator[None]:
    settings.beginGroup(name)
    try:
        yield
    finally:
        settings.endGroup()


def stored_bytes(settings: QSettings, key: str) -> QByteArray:
    """What `saveState` or `saveGeometry` stored. Empty if the key holds anything else."""
    value = settings.value(key)
    return value if isinstance(value, QByteArray) else QByteArray()


def recent_recipes(settings: QSettings) -> list[Recipe]:
    """The latest first."""
    return recipes_from(settings.value("recent"))


def recipes_text(recipes: Iterable[Recipe]) -> str:
    return json.dumps(list(map(asdict, recipes)))


def recipes_from(stored: object) -> list[Recipe]:
    """What `recipes_text` wrote. None if the setting holds anything else."""
    try:
        recipes = [Recipe(**fields) for fields in json.loads(str(stored))]
    except (ValueError, TypeError, RecursionError):
        return []
    types = [str, str, dict, str, str]
    return [recipe for recipe in recipes if list(map(type, vars(recipe).values())) == types]


def remember(settings: QSettings, recipe: Recipe) -> None:
    # The list is one value, so two copies of the app cannot leave a mixture of theirs.
    others = [other for other in recent_recipes(settings) if other.source != recipe.source]
    recent = recipes_text([recipe, *others][:MAX_RECENT])
    if recent != settings.value("recent"):
        settings.setValue("recent", recent)

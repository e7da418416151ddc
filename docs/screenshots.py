"""Makes the pictures in docs/images from the real window.

    xvfb-run -a -s "-screen 0 1600x1000x24" python docs/screenshots.py [NAME...]

Some scenes need the Hub, or the tokenizers and texts in ../shared.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer

from engine.inputs import Text
from gui.main_window import FIRST_SIZE, MainWindow
from gui.settings import Recipe, open_settings
from gui.shell.appearance import restore_appearance
from gui.shell.launch import Application
from gui.state import State

IMAGES = Path(__file__).parent / "images"
SHARED = Path(__file__).resolve().parents[2] / "shared"
QUIET_MS = 400
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"


def inspect(window: MainWindow) -> None:
    open_tokenizer(window, "mistral-v3", parse_special=True)
    select(window, " surprising")
    window.tabs.front.details.folds["Characters"].button.setChecked(False)
    window.tabs.front.details.unfold("Why this split?")


def dark(window: MainWindow) -> None:
    """The text is from the Universal Declaration of Human Rights."""
    window.settings.setValue("appearance", "dark")
    restore_appearance(window.settings)
    window.state.set_text(
        Text("மனிதப் பிறவியினர் சகலரும் சுதந்திரமாகவே பிறக்கின்றனர்; அவர்கள் மதிப்பிலும், உரிமைகளிலும் சமமானவர்கள்.".encode())
    )
    open_tokenizer(window, str(SHARED / "tokenizers/indictrans2-indic-en"), src_lang="tam_Taml")
    select(window, "சக")


def chat(window: MainWindow) -> None:
    open_tokenizer(window, SMOLLM2)
    window.tabs.front.panels.bring_forward("Chat")
    select(window, "Paris")


def vocabulary(window: MainWindow) -> None:
    window.tabs.bring_forward("Vocabulary")


def compare(window: MainWindow) -> None:
    window.state.asked.emit("Compare", (Recipe("mistral-tekken"), Recipe("openai-community/gpt2")))


def corpus(window: MainWindow) -> None:
    window.tabs.bring_forward("Corpus")
    window.open_paths([SHARED / "texts/udhr"])


def check(window: MainWindow) -> None:
    open_tokenizer(window, SMOLLM2)
    window.tabs.bring_forward("Check")


SCENES = {scene.__name__: scene for scene in (inspect, dark, chat, vocabulary, compare, corpus, check)}


def settle(window: MainWindow) -> None:
    """Some work begins only after a pause, so this waits until two pauses in a row find none."""
    quiet = 0
    while quiet < 2:
        QTimer.singleShot(QUIET_MS, (loop := QEventLoop()).quit)
        loop.exec()
        quiet = 0 if window.state.workers.running else quiet + 1


def open_tokenizer(window: MainWindow, source: str, **options: object) -> None:
    window.opener.open_tokenizer(Recipe(source, options=options))
    settle(window)


def select(window: MainWindow, text: str) -> None:
    """The first token of this text."""
    settle(window)
    encoding = window.state.encoding
    byte_start = encoding.source.index(text.encode())
    window.state.select(encoding.tokens_in(byte_start, byte_start + 1))


def photograph(scene: Callable[[MainWindow], None], path: Path) -> None:
    with TemporaryDirectory() as folder:
        restore_appearance(settings := open_settings(Path(folder)))
        window = MainWindow(State(), settings)
        try:
            window.resize(FIRST_SIZE)
            window.start()
            window.show()
            settle(window)
            scene(window)
            settle(window)
            if alert := window.alerts.banner.message:
                sys.exit(f"{path.name}: {alert.text}")
            window.grab().save(str(path))
        finally:
            window.close()
            window.state.workers.shut_down()


if __name__ == "__main__":
    app = Application()
    IMAGES.mkdir(exist_ok=True)
    for name in sys.argv[1:] or SCENES:
        photograph(SCENES[name], IMAGES / f"{name}.png")

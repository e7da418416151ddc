"""Makes the pictures in docs/images from the real window.

    xvfb-run -a -s "-screen 0 1600x1000x24" python docs/screenshots.py [NAME...]

Some scenes need the Hub, or the tokenizers and texts in ../shared.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer

from engine.chat import parse_record
from engine.inputs import Text
from gui.main_window import FIRST_SIZE, MainWindow
from gui.settings import Recipe, open_settings
from gui.shell.appearance import restore_appearance
from gui.shell.launch import Application
from gui.state import State
from gui.vocabulary.filters import Filters

IMAGES = Path(__file__).parent / "images"
SHARED = Path(__file__).resolve().parents[2] / "shared"
QUIET_MS = 400
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
LANGUAGES = "eng spa rus arb cmn_hans jpn kor tha hin ben tam tel"
TWO_TURNS = (
    "<s>[INST] What is the capital of France? [/INST] Paris.</s>\n"
    "<s>[INST] And of Japan? [/INST] Tokyo (東京).</s>\n"
    "<s> [INST] And of Tamil Nadu? [/INST] Chennai (சென்னை). </s>"
)


def inspect(window: MainWindow) -> None:
    window.state.set_text(Text(b"[INST]%b[/INST]" % window.state.text.source.strip()))
    open_tokenizer(window, "mistral-v3", parse_special=True)
    select(window, " surprising")
    explain(window)


def dark(window: MainWindow) -> None:
    """The text is from the Universal Declaration of Human Rights."""
    window.settings.setValue("appearance", "dark")
    restore_appearance(window.settings)
    window.state.set_text(
        Text("மனிதப் பிறவியினர் சகலரும் சுதந்திரமாகவே பிறக்கின்றனர்; அவர்கள் மதிப்பிலும், உரிமைகளிலும் சமமானவர்கள்.".encode())
    )
    open_tokenizer(window, str(SHARED / "tokenizers/indictrans2-indic-en"), src_lang="tam_Taml")
    select(window, "சக")
    explain(window)


def chat(window: MainWindow) -> None:
    window.tabs.front.panels.bring_forward("Chat")
    select(window, "Paris")


def picture(window: MainWindow) -> None:
    open_tokenizer(window, str(SHARED / "tokenizers/qwen2-vl"))
    window.state.asked.emit("Chat", parse_record([{"role": "user", "content": "What does this show?"}]))
    window.tabs.front.panels.front.messages.picture.positions.setChecked(False)
    window.open_paths([IMAGES / "corpus.png"])


def vocabulary(window: MainWindow) -> None:
    open_tokenizer(window, "mistral-tekken")
    window.tabs.bring_forward("Vocabulary")
    window.findChild(Filters).search.setText("token")


def compare(window: MainWindow) -> None:
    """Llama 2 as transformers reads it, beside its GGUF."""
    window.state.set_text(Text(TWO_TURNS.encode()))
    open_tokenizer(window, str(SHARED / "tokenizers/llama2"), add_special=False)
    converted = Recipe(
        str(SHARED / "tokenizers/gguf/ggml-vocab-llama-spm.gguf"), options={"add_special": False}
    )
    window.state.asked.emit("Compare", (converted,))


def corpus(window: MainWindow) -> None:
    """The texts are translations of the Universal Declaration of Human Rights."""
    tab = window.tabs.bring_forward("Corpus")
    for source in "mistral-tekken", "FacebookAI/xlm-roberta-base":
        tab.roster.add(Recipe(source))
        settle(window)
    window.open_paths([SHARED / f"texts/udhr/{language}.txt" for language in LANGUAGES.split()])


def check(window: MainWindow) -> None:
    open_tokenizer(window, SMOLLM2)
    tab = window.tabs.bring_forward("Check")
    settle(window)
    tab.list.keyboardSearch("The readings agree")


SCENES = {
    scene.__name__: scene for scene in (inspect, dark, chat, vocabulary, compare, corpus, check, picture)
}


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


def explain(window: MainWindow) -> None:
    window.tabs.front.details.folds["Characters"].button.setChecked(False)
    window.tabs.front.details.unfold("Why this split?")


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

"""What to say about files that do not open as a tokenizer."""

from collections.abc import Iterable
from pathlib import Path

from engine.errors import InspectorError
from engine.files import Files
from engine.loading import layout, local, readings
from engine.signatures import ARCHIVE, LFS_POINTER, WEB_PAGE, WEIGHTS, what_it_is

ADVICE = {
    WEIGHTS: "The tokenizer is usually in its folder: open that.",
    LFS_POINTER: "Run `git lfs pull` in its folder to get the real file.",
    WEB_PAGE: "The download probably saved an error or a login page. Download the raw file again.",
    ARCHIVE: "Unpack it, and open the folder.",
}
WHAT_OPENS = "Open a tokenizer.json, a SentencePiece model, a rank file, a GGUF or a model's folder."


def refuse_damaged(files: Files, names: Iterable[str]) -> None:
    """Raise for the first of these files that is plainly not what a tokenizer needs."""
    for name in filter(files.has, names):
        path, head = files.folder / name, files.head(name)
        if not head.strip(b"\0 \r\n"):
            raise InspectorError(f"{path} is empty. Download or copy it again.")
        if (kind := what_it_is(head)) and not readings.of_file(files, name):
            raise InspectorError(f"{path} is {kind}, not a tokenizer. {ADVICE.get(kind, WHAT_OPENS)}")
        if name.lower().endswith((".json", ".txt")) and not readings.of_file(files, name):
            _require_utf8(path, files.read(name))
        if name in layout.PARTS and name.endswith(".txt") and b"\r" in head and b"\n" not in head:
            raise InspectorError(f"The lines of {path} end in CR alone. Save it with LF or CRLF line ends.")
        if name.endswith(".json"):
            files.json(name)


def not_a_tokenizer(files: Files) -> InspectorError:
    """Why no family reads these files."""
    names = local.own_names(files)
    refuse_damaged(files, names)
    if parts := [name for name in names if name in layout.PARTS]:
        return InspectorError(
            f"{parts[0]} is only part of a tokenizer, and {files.folder} has no tokenizer_config.json or "
            "config.json to say which kind. Put the model's other files beside it."
        )
    if not files.chosen:
        return InspectorError(f"{files.source} holds no tokenizer. {WHAT_OPENS}")
    kind = "JSON of another kind, " if files.head(files.chosen).lstrip().startswith((b"{", b"[")) else ""
    return InspectorError(f"{files.folder / files.chosen} is {kind}not a tokenizer. {WHAT_OPENS}")


def _require_utf8(path: Path, data: bytes) -> None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InspectorError(
            f"{path} is not UTF-8 at line {line:,}, and tokenizer libraries read nothing else. "
            "Save it as UTF-8, or download it again."
        ) from None

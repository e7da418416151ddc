"""Finding a folder's chat templates."""

from pathlib import Path

from engine.errors import InspectorError
from engine.files import Files
from engine.loading.layout import TEMPLATE_FOLDER

DEFAULT = "default"
SUFFIXES = (".jinja", ".jinja2", ".j2")


def read_templates(files: Files) -> dict[str, str]:
    """By name. As in transformers, template files win over the configuration."""
    names = _jinja_files(files)
    from_files = {name: _template_text(files, file) for name, file in names.items() if files.has(file)}
    return (
        from_files or _configured(files, "tokenizer_config.json") or _configured(files, "chat_template.json")
    )


def template_files(files: Files) -> dict[str, bytes]:
    """The contents of the files that hold nothing but templates."""
    return files.contents([*_jinja_files(files).values(), "chat_template.json"])


def read_template_file(path: Path) -> str:
    """The Jinja in a file of its own, or the default template of a JSON configuration."""
    files = Files(str(path), path.name, path.parent)
    if path.suffix.lower() != ".json":
        return _template_text(files, path.name)
    files.read(path.name)
    if (template := _configured(files, path.name).get(DEFAULT)) is None:
        raise InspectorError(f'{path} has no default "chat_template".')
    return template


def _jinja_files(files: Files) -> dict[str, str]:
    """For each template's name, the file that would hold it."""
    named = sorted((files.folder / TEMPLATE_FOLDER).glob("*.jinja"))
    return {DEFAULT: "chat_template.jinja"} | {path.stem: f"{TEMPLATE_FOLDER}/{path.name}" for path in named}


def _template_text(files: Files, name: str) -> str:
    try:
        # transformers opens the file in text mode, so a model never gets its carriage returns.
        return files.read(name).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise InspectorError(f"{files.folder / name} is not UTF-8. Save it as UTF-8.") from None


def _configured(files: Files, name: str) -> dict[str, str]:
    match files.json(name).get("chat_template"):
        case str(template):
            return {DEFAULT: template}
        case list(entries):
            named = (entry for entry in entries if isinstance(entry, dict))
            return {str(entry.get("name")): str(entry.get("template")) for entry in named}
        case dict(templates):
            return {name: str(template) for name, template in templates.items()}
    return {}

"""Hub ids and URLs, as people write and paste them."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from engine.errors import InspectorError

HOSTS = ("huggingface.co", "www.huggingface.co", "hf.co")
REPOSITORY = r"\w[\w.-]*(?:/\w[\w.-]*)?"
ID = re.compile(rf"({REPOSITORY})(?:/([^@]*))?(?:@([^@\s]+))?", re.ASCII)
LEAVES_THE_FOLDER = re.compile(r"\.\.|[\\:]")
URL_PATH = re.compile(
    r"(\w[\w.-]*(?:/\w[\w.-]*)??)(?:/(?:tree|blob|resolve|raw|commit)/(refs/pr/\d+|[^/]+)(?:/(.*))?)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Address:
    repository: str
    path: str = ""
    """A subfolder or a file."""
    revision: str | None = None

    def __str__(self) -> str:
        return self.name + (f"@{self.revision}" if self.revision else "")

    @property
    def name(self) -> str:
        return f"{self.repository}/{self.path}".rstrip("/")


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://", "hf://", *(f"{host}/" for host in HOSTS)))


def parse(source: str) -> Address | None:
    """None for what cannot be a Hub id."""
    if is_url(source) and not source.startswith("hf://"):
        address = _parse_url(source)
    elif match := ID.fullmatch(source.removeprefix("hf://")):
        address = Address(match[1], (match[2] or "").strip("/"), match[3])
    else:
        return None
    # The Hub's cache spells a repository's slash as "--".
    return None if "--" in address.repository or LEAVES_THE_FOLDER.search(str(address)) else address


def _parse_url(source: str) -> Address:
    from huggingface_hub import constants

    try:
        url = urlsplit(source if "://" in source else f"https://{source}")
    except ValueError as error:
        raise InspectorError(f"{source} is not a web address: {error}.") from None
    if url.netloc not in (*HOSTS, urlsplit(constants.ENDPOINT).netloc):
        raise InspectorError(f"{source} is not on the Hugging Face Hub. Download the file, and open that.")
    path = url.path.strip("/")
    if path.startswith(("datasets/", "spaces/")) or not (match := URL_PATH.fullmatch(path)):
        raise InspectorError(f"{source} is not a model's page. Its address is like {HOSTS[0]}/owner/name.")
    revision = unquote(match[2] or "main")
    return Address(match[1], unquote(match[3] or ""), None if revision == "main" else revision)

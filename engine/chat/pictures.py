"""The pictures that messages name. Only their sizes matter to the tokens."""

import binascii
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from engine import jobs
from engine.chat.conversation import Conversation, Part, is_picture, parts_of
from engine.errors import InspectorError, library_errors
from engine.wording import shortened

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 80_000_000
MAX_DOWNLOAD_BYTES = 64 << 20
DOWNLOAD_SECONDS = 30
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
"""Pillow reads some others by running a program."""
ORIENTATION_TAG = 0x0112
QUARTER_TURNS = (5, 6, 7, 8)
LONGEST_NAME = 60


@dataclass(frozen=True)
class Picture:
    message: int
    part: int
    """Its index in the message's content."""
    address: str = field(repr=False)
    content: Path | bytes | None = field(default=None, repr=False)
    size: tuple[int, int] | None = None
    """Width and height, upright. None if it cannot be read, and then `problem` says why."""
    problem: str = ""

    @property
    def name(self) -> str:
        return picture_name(self.address)

    @property
    def awaits_fetching(self) -> bool:
        return is_remote(self.address) and self.content is None


def picture_part(address: str | Path) -> Part:
    return {"type": "image", "image": str(address)}


def address_of(part: Part) -> str:
    if isinstance(part.get("base64"), str):
        return f"data:;base64,{part['base64']}"
    named = next((part[key] for key in ("image", "image_url", "url", "path") if part.get(key)), "")
    address = (named.get("url") or named.get("path")) if isinstance(named, dict) else named
    return address if isinstance(address, str) else ""


def picture_name(address: str) -> str:
    if address.startswith("data:"):
        return "embedded picture"
    name = address if is_remote(address) else address.replace("\\", "/").rpartition("/")[2]
    return shortened(name, LONGEST_NAME) or "picture"


def is_remote(address: str) -> bool:
    return address[:8].lower().startswith(("http://", "https://"))


def pictures_in(conversation: Conversation, fetched: Mapping[str, bytes]) -> Iterator[Picture]:
    """`fetched` has the contents of the URLs that the user asked for. Nothing is downloaded here."""
    for message_index, message in enumerate(conversation.messages):
        for part_index, part in enumerate(parts_of(message)):
            if is_picture(part):
                picture = Picture(message_index, part_index, address_of(part))
                try:
                    content = _content(picture.address, conversation.folder, fetched)
                    picture = replace(picture, content=content)
                    yield replace(picture, size=_size(content))
                except InspectorError as error:
                    yield replace(picture, problem=str(error))


def thumbnail(picture: Picture, longest_side: int) -> tuple[int, int, bytes]:
    """Its width, its height, and its rows of RGB."""
    from PIL import ImageOps

    assert picture.content is not None
    with _opened(picture.content) as image:
        image.thumbnail((longest_side, longest_side))
        upright = ImageOps.exif_transpose(image).convert("RGB")
        return upright.width, upright.height, upright.tobytes()


def fetch_picture(url: str) -> bytes:
    """Only ever called because the user asked for this URL."""
    from urllib.request import urlopen

    if not is_remote(url):
        raise InspectorError(f"{picture_name(url)} is not a web address.")
    data = bytearray()
    with (
        library_errors(f"{picture_name(url)} cannot be fetched"),
        urlopen(url, timeout=DOWNLOAD_SECONDS) as reply,
    ):
        while chunk := reply.read1(1 << 16):
            data += chunk
            jobs.report(len(data), 0)
            if len(data) > MAX_DOWNLOAD_BYTES:
                raise InspectorError(f"{picture_name(url)} is over {MAX_DOWNLOAD_BYTES >> 20} MiB.")
    return bytes(data)


def _content(address: str, folder: Path | None, fetched: Mapping[str, bytes]) -> Path | bytes:
    from urllib.request import url2pathname

    if address in fetched:
        return fetched[address]
    if not address:
        raise InspectorError("it names no file")
    if is_remote(address):
        raise InspectorError("it is a URL, which is fetched only if you ask")
    if address.startswith("data:"):
        return _embedded(address)
    name = url2pathname(urlsplit(address).path) if address.startswith("file:") else address
    # Windows would connect to the host that such a path names.
    if name.replace("\\", "/").startswith("//"):
        raise InspectorError("it is on another machine; copy it to this one")
    with library_errors("its path cannot be read"):
        if not (path := (folder or Path()) / name).is_file():
            raise InspectorError(f"there is no file {path}")
    return path


@lru_cache(maxsize=8)
def _embedded(address: str) -> bytes:
    with library_errors("its base64 is broken"):
        return binascii.a2b_base64(address.partition(",")[2])


def _size(content: Path | bytes) -> tuple[int, int]:
    """As transformers loads it: turned upright, if the camera says how."""
    with _opened(content) as image:
        # Asking a PNG for EXIF that its header lacks would decode all of it.
        orientation = image.getexif().get(ORIENTATION_TAG) if "exif" in image.info else None
        return (image.height, image.width) if orientation in QUARTER_TURNS else image.size


@contextmanager
def _opened(content: Path | bytes) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    file = io.BytesIO(content) if isinstance(content, bytes) else content
    too_large = InspectorError(f"it has more than {MAX_PIXELS // 10**6} million pixels")
    with library_errors("it cannot be read"):
        try:
            image = Image.open(file, formats=FORMATS)
        except UnidentifiedImageError:
            raise InspectorError(f"it is not a picture in one of the formats {', '.join(FORMATS)}") from None
        except Image.DecompressionBombError:
            raise too_large from None
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            yield image

"""Files as parts of the page, so that it can be sent alone and they can still be saved."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

LARGEST = 3_000_000  # bytes of one file. A larger one is only named
PIXELS_AN_INCH = 120  # on the page, which gives a figure's text the size of a caption's
KINDS = {
    ".png": ("PNG", "image/png"),
    ".pdf": ("PDF", "application/pdf"),
    ".csv": ("CSV", "text/csv;charset=utf-8"),
    ".tex": ("LaTeX", "application/x-tex"),
    ".xlsx": ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


class Attachment(NamedTuple):
    """A file that a reader can save from the page."""

    kind: str
    path: str
    name: str  # to save it under
    address: str  # empty if it is too large


class Picture(NamedTuple):
    """An image inside the page, with its size in pixels."""

    address: str
    width: int
    height: int


def _address(path: Path, content: bytes) -> str:
    return f"data:{KINDS[path.suffix][1]};base64,{base64.b64encode(content).decode()}"


def attach(folder: Path, file: str, copy: Callable[[str], bytes] | None = None) -> Attachment:
    """A file as part of the page. `copy` gives what the page holds in its place."""
    path, name = folder / file, f"{folder.name}-{file.replace('/', '-')}"
    address = ""
    if path.stat().st_size <= LARGEST:
        address = _address(path, copy(file) if copy else path.read_bytes())
    return Attachment(KINDS[path.suffix][0], path.as_posix(), name, address)


def picture(path: Path) -> Picture:
    """A PNG as part of the page."""
    with Image.open(path) as image:
        scale = PIXELS_AN_INCH / image.info["dpi"][0]
        size = round(image.width * scale), round(image.height * scale)
        return Picture(_address(path, path.read_bytes()), *size)

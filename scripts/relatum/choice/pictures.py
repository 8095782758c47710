"""The picture files that a task's table names."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from relatum.core.digests import file_sha256
from relatum.data.parsing.text import composed

MOST_BYTES, MOST_BYTES_IN_ALL = 5_000_000, 200_000_000
SIGNATURES = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": b"GIF8",
    ".webp": b"RIFF.{4}WEBP",
}
PICTURE = re.compile(r".+\.(png|jpe?g|gif|webp)", re.I)
OTHER_MEDIA = re.compile(r"\S+\.(svg|bmp|tiff?|heic|avif|pdf|wav|mp3|ogg|mp4|webm|mov)", re.I)


@dataclass(frozen=True)
class Picture:
    """A picture file."""

    path: Path
    name: str  # in the site. It comes from the file's bytes, and so gives no answer away
    size: int


def picture(cell: str, folder: Path) -> Picture | None:
    """The picture that a cell names, or None for text. Raises ValueError with the cause."""
    if OTHER_MEDIA.fullmatch(cell):
        raise ValueError("cannot be shown. Use a PNG, JPEG, GIF or WebP picture, or text")
    if not PICTURE.fullmatch(cell):
        return None
    if "://" in cell:
        raise ValueError("must be a file, since the study loads nothing from other hosts")
    try:
        path = _on_any_disk(folder / cell.replace("\\", "/"))
        status = path.stat()
        if status.st_size > MOST_BYTES:
            raise ValueError(f"is over the limit of {MOST_BYTES // 10**6} MB for a picture")
        return Picture(path, _name(path, status.st_ino, status.st_ctime_ns), status.st_size)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None


def _on_any_disk(path: Path) -> Path:
    """Windows and macOS ignore a name's letter case, so a table from there may have another."""
    if path.is_file():
        return path
    alike = (it for it in path.parent.glob("*") if composed(it.name).lower() == path.name.lower())
    if len(found := list(filter(Path.is_file, alike))) != 1:
        raise ValueError(f"is no file in {path.parent.absolute()}")
    return found[0]


@lru_cache(20_000)
def _name(path: Path, *version: int) -> str:
    """Only a real picture is published, whatever a file is called."""
    with path.open("rb") as file:
        start = file.read(12)
    for suffix, signature in SIGNATURES.items():
        if re.match(signature, start, re.S):
            return file_sha256(path)[:16] + suffix
    raise ValueError("is not a PNG, JPEG, GIF or WebP picture")

"""The files of an export, in a folder or an archive. Nothing is unpacked to disk."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from relatum.core.errors import InputError
from relatum.data import limits
from relatum.data.locations import ARCHIVE_SUFFIXES, data_files, is_data
from relatum.data.parsing.limits import MOST_BYTES

JATOS_RESULT = re.compile(r"study_result_\d+")


@dataclass(frozen=True)
class Document:
    name: str  # for messages
    relative: PurePosixPath  # within the export
    read: Callable[[], bytes]

    def __str__(self) -> str:
        return self.name

    @property
    def owner(self) -> PurePosixPath:
        """JATOS gives each participant a folder, with a file for each component."""
        folders = (each for each in self.relative.parents if JATOS_RESULT.fullmatch(each.name))
        return next(folders, self.relative)

    @property
    def is_archive(self) -> bool:
        return self.relative.suffix.lower() in ARCHIVE_SUFFIXES


Origin = Path | Document  # of an export: the second is a table in memory


def on_disk(path: Origin) -> list[Document]:
    """The files of a source, once their sizes are known to be within the limits."""
    if isinstance(path, Document):
        return [path]
    top, files = path if path.is_dir() else path.parent, data_files(path)
    limits.check_sizes(str(path), files)
    return [
        Document(str(file), PurePosixPath(file.relative_to(top).as_posix()), file.read_bytes)
        for file in sorted(files, key=lambda each: _naturally(str(each)))
    ]


def unpacked(documents: Iterable[Document]) -> list[Document]:
    """Each archive gives way to its files. All are held to the limits before any is read."""
    sizes: Counter[str] = Counter()
    return [member for each in documents for member in _members(each, sizes, 1)]


def _members(document: Document, sizes: Counter[str], depth: int) -> Iterator[Document]:
    if not document.is_archive:
        yield document
        return
    try:
        archive = zipfile.ZipFile(io.BytesIO(document.read()))
    except zipfile.BadZipFile:
        raise _broken(document.name) from None
    members = [each for each in archive.infolist() if is_data(PurePosixPath(each.filename))]
    _check_sizes(document.name, members, sizes, depth)
    for member in sorted(members, key=lambda each: _naturally(each.filename)):
        name, inside = f"{document.name}/{member.filename}", member.filename.lstrip("/")
        read = partial(_unpack, archive, member, name)
        yield from _members(Document(name, document.relative / inside, read), sizes, depth + 1)


def _check_sizes(
    name: str, members: list[zipfile.ZipInfo], sizes: Counter[str], depth: int
) -> None:
    """`sizes` counts over all the archives of an export. An inner one must be held in memory."""
    inner = [it for it in members if it.filename.lower().endswith(ARCHIVE_SUFFIXES)]
    large = [it for it in members if it.file_size > 10e6]
    sizes.update(
        all=sum(it.file_size for it in members),
        inner=sum(it.file_size for it in inner),
        files=len(members),
    )
    for what, amount, limit in (
        ("MB", sizes["all"] / 1e6, limits.MOST_EXPORT_BYTES / 1e6),
        ("MB of further archives", sizes["inner"] / 1e6, MOST_BYTES / 1e6),
        ("MB in one file", max((it.file_size for it in large), default=0) / 1e6, MOST_BYTES / 1e6),
        ("times its size", max(map(_ratio, large), default=0), limits.MOST_COMPRESSION),
        ("files", sizes["files"], limits.MOST_FILES),
        ("archives in each other", depth, 3),
    ):
        if amount > limit:
            raise InputError(
                f"{name} unpacks to {amount:,.0f} {what}, and the limit is {limit:,.0f}."
            )


def _ratio(member: zipfile.ZipInfo) -> float:
    return member.file_size / max(member.compress_size, 1)


def _naturally(name: str) -> list[str]:
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def _broken(name: str) -> InputError:
    return InputError(f"{name} is a damaged zip archive. Download it again.")


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # and no more, if the archive understates it
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise _broken(name) from None
    except RuntimeError:
        raise InputError(
            f"{name} needs a password or another program. Unzip it, and give the folder."
        ) from None

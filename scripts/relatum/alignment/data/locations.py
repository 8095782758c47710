"""Which of the user's files a source stands for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from relatum.core.digests import digest, file_sha256
from relatum.core.job import edited_during_run

RAW_FILES = ("all_assignments.csv", "all_events.csv", "all_maps.csv")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def is_address(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def table_files(path: Path) -> list[Path]:
    """The file itself, or a folder's tables without hidden files and Excel's lock files."""
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in TABLE_SUFFIXES
        and file.is_file()
        and not file.name.startswith((".", "~$"))
    )


def raw_files(folder: Path) -> list[Path]:
    return [folder / name for name in RAW_FILES]


def files_digest(files: list[Path]) -> str:
    return digest([(file.name, file_sha256(file)) for file in files])


@contextmanager
def unchanged(files: list[Path], expected: str | None) -> Iterator[None]:
    """What is read inside must be what the run was planned on. A download has no digest."""

    def check() -> None:
        if expected and not (all(map(Path.is_file, files)) and files_digest(files) == expected):
            raise edited_during_run("A file of data")

    check()
    yield
    check()

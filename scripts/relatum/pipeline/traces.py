"""What a person has left in a project's results and logs."""

import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from relatum.core.wiring import OUTDATED, PAGES, RESULTS, SIZES
from relatum.data.locations import SUFFIXES

# In these folders a costly file is one person's, and then has their id, or is nobody's.
STORES = {"fits", "weighings", "batches", "trained", "experiment", "stimuli"}
OF_PEOPLE = {"people", "simulated"}  # simulated people take the trials of real ones
WITHOUT_IDS = {"figures", "page", "psych-ds", "samples", "replicates"}  # in some or all files
LOGS = [Path("logs"), *(Path(".snakemake", it) for it in ("log", "metadata", "slurm_logs"))]
LOGS.append(Path(".snakemake/relatum/configs"))
SEARCHED = {*SUFFIXES, ".yaml", ".yml", ".md", ".log", ".html", ".ipynb", ".sqlite", ".docx"}
MOST_BYTES = 500_000_000  # of a file that is searched
ID = re.compile(rb"[0-9a-z]{8,}")


def _below(folder: Path, with_hidden: bool = True) -> Iterator[Path]:
    """Links to other folders are not followed, and virtual environments are passed over."""
    for place, inner, names in os.walk(folder):
        inner[:] = [it for it in inner if with_hidden or it[0] != "."]
        if "pyvenv.cfg" in names:
            inner.clear()
        yield from filter(Path.is_file, (Path(place, name) for name in sorted(names)))


def _words(content: bytes, depth: int = 3) -> set[bytes]:
    """All that may be an id, also in UTF-16, and inside an archive or a workbook."""
    found = set(ID.findall(content.replace(b"\0", b"").lower()))
    if depth and content.startswith(b"PK"):
        with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            archive = zipfile.ZipFile(io.BytesIO(content))
            for member in (it for it in archive.infolist() if it.file_size < MOST_BYTES):
                found |= _words(archive.read(member), depth - 1)
    return found


def _holds(path: Path, ids: set[bytes]) -> bool:
    with suppress(OSError):
        return path.stat().st_size < MOST_BYTES and not ids.isdisjoint(_words(path.read_bytes()))
    return False


def _written_here() -> set[Path]:
    found: set[Path] = set()
    for record in SIZES.glob("[!.]*"):
        with suppress(ValueError):
            found |= set(map(Path, json.loads(record.read_bytes())))
    return found


def _copies(path: Path) -> list[Path]:
    """With those that runs have moved aside."""
    inner = path.relative_to(RESULTS)
    return [path, OUTDATED / inner, *(each / inner for each in OUTDATED.glob("edited-*"))]


class Traces:
    """Finds some people by the ids of their runs, and by those recruitment ids that no word or
    small number can equal."""

    def __init__(self, runs: set[str], recruitment: set[str]) -> None:
        self.runs = {each.lower().encode() for each in runs}
        self.ids = self.runs | {it.lower().encode() for it in recruitment if re.search(r"\d", it)}

    def remove(self, results: Path, has_changed: bool) -> tuple[int, list[Path]]:
        """Remove all that was made from their answers, also under an earlier name of the data set.
        Returns how many files that was, and those that stay because they may be the user's own."""
        lists = RESULTS.glob("*/*/sessions.csv")
        folders = {each.parent for each in lists if _holds(each, self.runs)}
        folders |= {results} if has_changed else set()
        doomed = [it for folder in LOGS for it in _below(folder) if _holds(it, self.ids)]
        unknown, written = [], _written_here()
        for folder in folders:
            pages = (place / page for place in (RESULTS, folder.parent) for page in PAGES)
            doomed += filter(Path.exists, (it for page in pages for it in _copies(page)))
            for copy in _copies(folder):
                has_records = copy == folder and folder / "trials.csv" in written
                for file in _below(copy):
                    *within, name = (inner := file.relative_to(copy)).parts
                    if STORES.intersection(within):
                        doomed += [file] if _holds(file, self.runs) else []
                    elif (
                        folder / inner in written
                        or OF_PEOPLE.intersection(within)
                        or name.startswith(".")
                        or (
                            not has_records
                            and (WITHOUT_IDS.intersection(within) or _holds(file, self.runs))
                        )
                    ):
                        doomed.append(file)
                    else:
                        unknown.append(file)
        # The lists go last, since they tell a second try which folders to look in.
        for file in sorted(set(doomed), key=lambda it: it.name == "sessions.csv"):
            file.unlink()
            if file.is_relative_to(RESULTS):
                with suppress(OSError):
                    os.removedirs(file.parent)
        return len(set(doomed)), unknown

    def left(self, data: Path) -> list[Path]:
        """The files here, and in the data's folder, that still name them."""
        here = (it for it in _below(Path(), with_hidden=False) if it.suffix.lower() in SEARCHED)
        return [it for it in dict.fromkeys([*here, *_below(data)]) if _holds(it, self.ids)]

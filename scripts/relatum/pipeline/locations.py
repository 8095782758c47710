"""Keep the user's files out of the folders in which a run or `relatum clean` moves and removes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from relatum.core.configs import unusable
from relatum.core.digests import files_below
from relatum.core.errors import InputError
from relatum.core.schema import Study
from relatum.core.sources import reachable
from relatum.core.wiring import RESULTS
from relatum.data.locations import data_files
from relatum.pipeline.config import Config

# The keys that name a file or a folder, in whichever section of the config.
PATH_KEYS = {
    *("trials", "raw_logs", "fits", "folder", "consent", "instructions", "debriefing"),
    *("file", "conda", "data", "backbone", "images", "table"),
}
MOST_FILES = 200_000  # to look at below one folder


def check_locations(config: Config) -> None:
    """Refuse each path that leads into our folders, also of an entry that is not to run."""
    ours = _our_folders(["datasets", *(name for name, it in config if isinstance(it, Study))])
    faults = []
    for keys, text in _paths(config, ()):
        with suppress(InputError, OSError, RuntimeError, ValueError):  # its reader will say why
            if fault := _fault(keys[-1], Path(text).expanduser(), ours):
                faults.append(f"{'.'.join(keys)}: {fault}")
    if faults:
        raise unusable(faults)


def _paths(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each path in a part of the config, with the keys that lead to it."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _paths(each, (*keys, str(name)))
    elif isinstance(value, BaseModel):
        for key, each in value:
            if key in PATH_KEYS and isinstance(each, str | list):
                texts = [each] if isinstance(each, str) else each
                yield from (((*keys, key), text) for text in texts)
            else:
                yield from _paths(each, (*keys, key))


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for all names of a folder, through links and in any letter case."""
    return (path.stat().st_dev, path.stat().st_ino) if os.path.isdir(path) else None  # noqa: PTH112


def _our_folders(studies: Iterable[str]) -> dict[object, Path]:
    """By identity. Any of them may be a link to another disk."""
    folders = [Path(".snakemake"), RESULTS]
    for study in studies:
        folders += [Path("logs", study), RESULTS / study, *(RESULTS / study).glob("*")]
    return {_identity(each): each for each in reversed(folders) if each.is_dir()}


def _fault(key: str, path: Path, ours: dict[object, Path]) -> str | None:
    for each in (path, *_links_below(key, path, ours)):
        if folder := _holder(each, ours):
            return (
                f"{each} lies in {folder}/ or leads there, and a run moves and removes files in "
                "that folder. Copy it to a place outside, such as data/, and name the copy."
            )
    if key == "data" and path.resolve() in (
        *RESULTS.absolute().parents,
        *RESULTS.resolve().parents,
    ):
        return f"{path} holds {RESULTS}/, which each run changes. Name only the files it reads."
    return None


def _links_below(key: str, folder: Path, ours: dict[object, Path]) -> list[Path]:
    """Those through which the folder's files are read."""
    if key == "trials":
        files: Iterable[Path] = data_files(folder)
    else:
        files = files_below(folder, lambda it: it.name[0] == "." or _identity(it) in ours)
    read = list(islice(files, MOST_FILES))
    return sorted({file if file.is_symlink() else file.parent for file in read} - {folder.parent})


def _holder(path: Path, ours: dict[object, Path]) -> Path | None:
    """The folder of ours that holds the path, or any link on the way to it."""

    def links(each: Path) -> list[Path]:
        return [part for part in (each, *each.parents) if part.is_symlink()]

    def targets(each: Path) -> list[Path]:
        return [link.parent.resolve() / link.readlink() for link in links(each)]

    on_the_way = (link.parent for each in reachable([path], targets) for link in links(each))
    for place in map(Path.resolve, (path, *on_the_way)):
        for folder in (*reversed(place.parents), place):
            if found := ours.get(_identity(folder)):
                return found
    return None

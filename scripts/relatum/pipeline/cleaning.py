"""`relatum clean`: the stored results that no config uses."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.utils import update_config

from relatum.core.configs import read_config
from relatum.core.digests import digest, files_below
from relatum.core.errors import InputError, listing
from relatum.core.stored import remove, write_text
from relatum.core.wiring import OUTDATED, RESULTS
from relatum.pipeline.locations import check_locations
from relatum.pipeline.run import Run, without_secrets

USED_HERE = Path(".snakemake/relatum/configs")
LISTED = Path(".snakemake/relatum/listed")
LOCKS = Path(".snakemake/locks")


class Used(NamedTuple):
    """A run's config, as its command gave it."""

    files: list[str]
    overrides: dict[str, Any]

    def __str__(self) -> str:
        files = " + ".join(self.files)
        return f"{files} with {json.dumps(self.overrides)}" if self.overrides else files


def _every_entry(values: Mapping[str, Any]) -> dict[str, Any]:
    """Whichever its `run` keys choose."""
    rest = {
        key: {name: each for name, each in it.items() if name != "run"}
        if isinstance(it, dict)
        else it
        for key, it in values.items()
    }
    return {key: each for key, each in rest.items() if each != {}}


def remember(files: Iterable[str | Path], overrides: Mapping[str, Any]) -> None:
    """Several configs may share a folder of results, and a user may forget one."""
    used = [list(map(os.path.relpath, files)), without_secrets(_every_entry(overrides))]
    write_text(USED_HERE / digest(used), json.dumps(used))


def remember_lists(run: Run, outputs: Iterable[str], are_current: bool) -> None:
    """What each list of people was made from. While a run may be changing it, that is unknown."""
    for path in map(Path, outputs):
        if path.parent.name == "people" and len(path.parts) == 5:
            source = run.studies[path.parts[1]].source_of_lists(path.parts[2])
            write_text(LISTED / digest(str(path)), source if are_current else "")


def configs_here(given: Iterable[Path]) -> list[Used]:
    """Those that are given, and those that have run in this folder."""
    found = [Used([os.path.relpath(each)], {}) for each in given]
    for path in sorted(USED_HERE.glob("[!.]*")):
        with suppress(ValueError):
            if all(map(os.path.exists, (used := Used(*json.loads(path.read_bytes()))).files)):
                found.append(used)
    return list({str(each): each for each in found if each.files or each.overrides}.values())


def _whole_run(used: Used) -> Run:
    values: dict[str, Any] = {}
    for each in (*(read_config(Path(file)) for file in used.files), used.overrides):
        update_config(values, each)
    try:
        run = Run(_every_entry(values))
        check_locations(run.config)
    except InputError as error:
        raise InputError(f"nothing is cleaned until {used} can be run. {error}") from None
    return run


def _unsettled(runs: list[Run]) -> set[Path]:
    """The folders in which only running a config would tell what it needs."""
    found = set()
    for study in (each for run in runs for each in run.studies.values()):
        found |= set(study.unfinished())
        for folder in map(study.folder, study.traits()):
            records = (LISTED / digest(str(each)) for each in folder.glob("people/*/"))
            known = {it.read_text(encoding="utf-8") if it.exists() else "" for it in records}
            if known and known != {study.source_of_lists(folder.name)}:
                found.add(folder)
    return found


def unused(runs: list[Run], spared: set[Path]) -> dict[str, list[Path]]:
    """The stored results that no run needs, by words for their place and kind."""
    found = defaultdict(list)
    for name, study in runs[0].studies.items():
        used = set[Path]().union(*(run.studies[name].in_use() for run in runs))
        named = {"_shared", *(entry for run in runs for entry in run.studies[name].traits())}
        for kind, pattern in study.stores.items():
            for path in sorted((RESULTS / name).glob(pattern)):
                folder = Path(*path.parts[:3])
                if path not in used and folder not in spared and not path.name.startswith("."):
                    note = "" if folder.name in named else ", which no config names"
                    found[f"{kind} in {folder}{note}"].append(path)
    if OUTDATED.exists():
        found[f"tables and figures in {OUTDATED}"] = sorted(_files(OUTDATED))
    return dict(found)


def _files(path: Path) -> Iterable[Path]:
    return files_below(path, lambda _: False) if path.is_dir() else [path]


def _size(paths: Iterable[Path]) -> str:
    size = sum(file.stat().st_size for path in paths for file in _files(path))
    return f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:.1f} kB"


def refuse_during_a_run() -> None:
    if any(LOCKS.glob("*")):
        raise InputError("a run is under way here. If it was killed: relatum run --unlock")


def clean(given: list[Path], removing: bool) -> Iterator[str]:
    """List what no config uses, and perhaps remove it. Yields the lines to print."""
    if not (configs := configs_here(given)):
        raise InputError("no config has run here. Name yours with --configfile.")
    if removing:
        refuse_during_a_run()
    runs = [_whole_run(each) for each in configs]
    found = unused(runs, spared := _unsettled(runs))
    everything = [path for paths in found.values() for path in paths]
    yield f"In use is all that these configs need: {listing(configs, 20)}"
    if kept := sorted(filter(Path.exists, spared)):
        yield (
            "Kept whole, since only a run would tell what a config needs there: "
            f"{listing(kept, 20)}"
        )
    for words, paths in found.items():
        yield f"  {_size(paths):>10}  {len(paths):,} {words}"
    if not everything:
        yield "Nothing else is stored."
    elif removing:
        size = _size(everything)
        for path in (*everything, OUTDATED):
            remove(path)
        yield f"Removed those {size}."
    else:
        yield f"None of them uses those {_size(everything)}. To remove them, add --remove"

"""`relatum clean`: the stored results that no config uses."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from relatum.core.configs import read_config
from relatum.core.digests import digest, files_below
from relatum.core.errors import InputError, listing
from relatum.core.stored import remove, write_text
from relatum.core.wiring import OUTDATED, RESULTS
from relatum.workflow.run import Run

USED_HERE = Path(".snakemake/relatum/configs")
LOCKS = Path(".snakemake/locks")


def remember(configs: Iterable[str | Path]) -> None:
    """Several configs may share a folder of results, and a user may forget one."""
    for config in map(os.path.relpath, configs):
        write_text(USED_HERE / digest(config), config)


def configs_here(given: Iterable[Path]) -> list[Path]:
    earlier = (Path(each.read_text(encoding="utf-8")) for each in sorted(USED_HERE.glob("[!.]*")))
    return list({it.resolve(): it for it in (*filter(Path.exists, earlier), *given)}.values())


def _whole_run(config: Path) -> Run:
    """With every entry, whichever its `run` keys choose."""
    values = read_config(config)
    for key, study in values.items():
        if isinstance(study, dict):
            values[key] = study | {"run": None}
    try:
        return Run(values)
    except InputError as error:
        raise InputError(f"it is not known what {config} uses. {error}") from None


def _with_two_sources(runs: list[Run]) -> set[Path]:
    """Only the people of the data that were read last are listed in such a folder."""
    sources = defaultdict(set)
    for run in runs:
        for name, dataset in run.config.alignment.datasets.items():
            source = getattr(dataset, dataset.source), dataset.reading(), dataset.design
            sources[run.studies["alignment"].folder(name)].add(repr((source, run.config.seed)))
    return {folder for folder, found in sources.items() if len(found) > 1}


def unused(configs: list[Path]) -> dict[str, list[Path]]:
    """By words for their place and kind."""
    runs, found = [_whole_run(each) for each in configs], defaultdict(list)
    spared = _with_two_sources(runs)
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


def clean(given: list[Path], removing: bool) -> Iterator[str]:
    if not (configs := configs_here(given)):
        raise InputError("no config has run here. Name yours with --configfile.")
    if removing and any(LOCKS.glob("*")):
        raise InputError("a run is under way here. If it was killed: relatum run --unlock")
    found = unused(configs)
    everything = [path for paths in found.values() for path in paths]
    yield f"In use is all that these configs need: {listing(configs, 20)}"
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

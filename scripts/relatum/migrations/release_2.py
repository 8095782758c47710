"""What release 2 stored, and release 1 before it, where that falls short of today's results.

They watched only the data that a model listed, and no installed package. They gave a model with no
noise only TPE's few evaluations unless it declared itself DETERMINISTIC. And their fits do not say
which edges the theory sets.
"""

import ast
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Protocol

from relatum.core import dependencies
from relatum.core.importing import locate
from relatum.core.loading import LIBRARY, is_installed
from relatum.core.own_code import assigned, imported_beside, names_used, packages_named, syntax_of
from relatum.core.records import Json
from relatum.core.version import NUMERIC

REVISION = "3"  # in the name of a result that replaces one of those
SHORT_SEARCH = "their search was too short for a model with no noise"
READERS = {
    *("open", ".open", ".read_text", ".read_bytes", ".load", ".loadtxt", ".genfromtxt", ".memmap"),
    *(".fromfile", ".loadmat", ".imread", ".connect", ".File", ".read_csv", ".read_table"),
    *(".read_excel", ".read_json", ".read_parquet", ".read_pickle", ".read_hdf"),
}


class ModelSpec(Protocol):
    """What a migration needs to know of a model."""

    @property
    def name(self) -> str: ...
    @property
    def path(self) -> Path | None: ...
    @property
    def data(self) -> list[str]: ...


def index_with_views(index: Json) -> Json:
    """An index of people, with what its data lack and its views in the form that they have now."""
    lacks = [name for name in ("features", "positions") if not index.pop(f"has_{name}", True)]
    timed = index.pop("timed", None)
    return index | {"lacks": lacks, "views": {"rt": timed} if timed else {}}


def current(path: Path, model: ModelSpec) -> Path:
    """Where a model's result is to be found or made, past any that is stale or falls short."""
    if not (model.path or model.name == "memory"):
        return path
    found = dependencies.current(path, _file(model))
    if not path.with_stem(f"{path.stem}.{REVISION}").exists() and not shortcoming(found, model):
        return found
    revised = dependencies.current_name(path.stem, path.with_stem, _file(model), REVISION)
    return path.with_stem(revised)


def _file(model: ModelSpec) -> str | None:
    return str(model.path) if model.path else None


def notices(kind: str, files: Iterable[Path], models: Mapping[str, ModelSpec]) -> Iterator[str]:
    """How many of these results are to replace one that falls short, and why."""
    reasons: Counter[tuple[str, str]] = Counter()
    for path in files:
        model = models.get(path.parent.name)
        if model and path.stem.endswith(f".{REVISION}") and not path.exists():
            first = dependencies.current(path.with_stem(path.stem.partition(".")[0]), _file(model))
            reasons[model.name, shortcoming(first, model)] += 1
    for (name, reason), count in reasons.items():
        if reason:
            yield f"{count:,} stored {kind} of `{name}` will be made again, since {reason}."


def shortcoming(path: Path, model: ModelSpec) -> str:
    """Why a stored result must be made again, if it must."""
    if not path.exists():
        return ""
    unwatched = model.path and _unwatched(model.path, tuple(model.data))
    if unwatched and dependencies.ALL_READS not in dependencies.recorded(path):
        return f"the release that made them did not watch {unwatched}"
    return SHORT_SEARCH if path.match("fits/*/*/*") and _was_cut_short(path, model) else ""


def _content(path: Path) -> list[Json]:
    with suppress(OSError, ValueError, TypeError, KeyError):  # whoever reads it names the damage
        content = json.loads(path.read_bytes())["content"]
        return [each for each in content if isinstance(each, dict) and "k" in each]
    return []


def _was_cut_short(path: Path, model: ModelSpec) -> bool:
    fits = [each for each in _content(path) if "at_bound" not in each and each["k"]]
    if not fits or not model.path:
        return bool(fits)
    if "DETERMINISTIC" in _names(model.path):
        return False
    return not _uses_rng(model.path) or _showed_no_noise(path.parents[2] / "data" / model.name)


@cache
def _showed_no_noise(folder: Path) -> bool:
    """Whether fresh evaluations were always alike, in the earlier fits of a data set's people."""
    errors = [
        each.get("fresh_nll_se")
        for path in folder.glob("*.json")
        for each in _content(path)
        if "at_bound" not in each and each.get("status") == "ok"
    ]
    return bool(errors) and all(each == 0 for each in errors)


_names = cache(names_used)


@cache
def _uses_rng(file: Path) -> bool:
    """False only if `predict` is in this file, and never names its third argument."""
    for node in syntax_of(file):
        if isinstance(node, ast.FunctionDef) and node.name == "predict" and node.args.args[2:]:
            names = {it.id for it in ast.walk(node) if isinstance(it, ast.Name)}
            return node.args.args[2].arg in names
    return True


@cache
def _unwatched(file: Path, data: tuple[str, ...]) -> str:
    """What this model's source shows it to use, beyond what it lists."""
    files = imported_beside(file)
    for name in sorted(packages_named(files) - {*NUMERIC, LIBRARY.name, *sys.stdlib_module_names}):
        place, is_beside = locate(name), any(file.parent.glob(f"{name}*"))
        if is_installed(place) if place else not (is_beside or "sys.path" in _names(file)):
            return f"the package `{name}`"
    if not READERS & _names(file):
        return ""
    if not data and "DATA_FILES" not in _names(file):
        return "the files that it reads"
    return next(_unlisted(file, data), "")


def _unlisted(file: Path, data: tuple[str, ...]) -> Iterator[str]:
    """The files that the code names outright, and that neither it nor the config lists."""

    def texts(nodes: Iterable[ast.AST]) -> list[str]:
        found = (it.value for it in nodes if isinstance(it, ast.Constant))
        return [each for each in found if isinstance(each, str) and each.isprintable()]

    declared = assigned(file, "DATA_FILES")
    own = texts(ast.walk(declared)) if declared else []
    listed = [*map(Path, data), *(file.parent / it for it in own)]
    for text in (it for path in imported_beside(file) for it in texts(syntax_of(path))):
        with suppress(OSError):  # a text that is too long for a path
            places = [it.resolve() for it in (Path(text), file.parent / text) if it.is_file()]
            if places and not any(it.is_relative_to(a.resolve()) for it in places for a in listed):
                yield text


def written_parameters(file: Path) -> Iterator[tuple[str, list[Json], dict[str, Json]]]:
    """For fits with no `at_bound`: the name and arguments of each parameter that a user's model
    gives in plain numbers. It cannot be imported, since it may need an environment of its own."""
    if not isinstance(declared := assigned(file, "PARAMETERS"), ast.Dict):
        return
    for key, call in zip(declared.keys, declared.values, strict=True):
        if key and isinstance(call, ast.Call):
            with suppress(ValueError):
                named = {str(it.arg): ast.literal_eval(it.value) for it in call.keywords}
                yield ast.literal_eval(key), [*map(ast.literal_eval, call.args)], named

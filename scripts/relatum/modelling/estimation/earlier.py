"""What releases 1 and 2 stored of a model, where it falls short of what is stored today.

They watched only the data that a model listed, and no installed package. They gave a model with no
noise only TPE's few evaluations unless it declared itself DETERMINISTIC. And their fits do not say
which edges the theory sets.
"""

import ast
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from relatum.core import dependencies
from relatum.core.importing import locate
from relatum.core.loading import LIBRARY, is_installed, source_of
from relatum.core.own_code import imported_beside, packages_named
from relatum.core.records import Json
from relatum.core.version import NUMERIC
from relatum.modelling.estimation.records import Fit
from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.model import Model
from relatum.modelling.models.names import names_used
from relatum.modelling.models.spec import ModelSpec

REVISION = "3"  # in the name of a result that replaces one of those
SHORT_SEARCH = "their search was too short for a model with no noise"
READERS = {
    *("open", ".open", ".read_text", ".read_bytes", ".load", ".loadtxt", ".genfromtxt", ".memmap"),
    *(".fromfile", ".loadmat", ".imread", ".connect", ".File", ".read_csv", ".read_table"),
    *(".read_excel", ".read_json", ".read_parquet", ".read_pickle", ".read_hdf"),
}


def current(path: Path, model: ModelSpec) -> Path:
    """Where a model's result is to be found or made, past any that is stale or falls short."""
    if not (model.file or model.name == "memory"):
        return path
    found = dependencies.current(path, model.file)
    if not path.with_stem(f"{path.stem}.{REVISION}").exists() and not shortcoming(found, model):
        return found
    revised = dependencies.current_name(path.stem, path.with_stem, model.file, REVISION)
    return path.with_stem(revised)


def replaced(path: Path, model: ModelSpec) -> str:
    """Why a result that is yet to be made is to replace an earlier one, if it is."""
    if path.exists() or not path.stem.endswith(f".{REVISION}"):
        return ""
    first = path.with_stem(path.stem.partition(".")[0])
    return shortcoming(dependencies.current(first, model.file), model)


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


def _nodes(file: Path) -> Iterator[ast.AST]:
    return ast.walk(ast.parse(source_of(file)))


@cache
def _uses_rng(file: Path) -> bool:
    """False only if `predict` is in this file, and never names its third argument."""
    for node in _nodes(file):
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

    def texts(node: ast.AST) -> list[str]:
        found = (it.value for it in ast.walk(node) if isinstance(it, ast.Constant))
        return [each for each in found if isinstance(each, str) and each.isprintable()]

    declared = _assigned(file, "DATA_FILES")
    listed = [*map(Path, data), *(file.parent / it for it in (texts(declared) if declared else []))]
    for text in (it for path in imported_beside(file) for it in texts(ast.parse(source_of(path)))):
        with suppress(OSError):  # a text that is too long for a path
            places = [it.resolve() for it in (Path(text), file.parent / text) if it.is_file()]
            if places and not any(it.is_relative_to(a.resolve()) for it in places for a in listed):
                yield text


def _assigned(file: Path, name: str) -> ast.expr | None:
    for node in _nodes(file):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if getattr(target, "id", "") == name:
                return node.value
    return None


def with_bounds(fits: list[Fit], model: ModelSpec) -> list[Fit]:
    """Each with its `at_bound`. An edge counts there if the parameter's range cannot be known."""
    if all(each.at_bound is not None for each in fits):
        return fits
    known = _written_out(model) if model.file else Model(model).parameters

    def completed(fit: Fit) -> Fit:
        names = [
            name
            for name in fit.at_edge.split()
            if name not in known or ranges.at_bound(known[name], fit.parameters[name])
        ]
        return replace(fit, at_bound=" ".join(names))

    return [completed(each) if each.at_bound is None else each for each in fits]


def _written_out(model: ModelSpec) -> dict[str, Parameter]:
    """Those parameters that a user's model gives in plain numbers. It cannot be imported here,
    since it may need an environment of its own."""
    declared, found = model.path and _assigned(model.path, "PARAMETERS"), {}
    if not isinstance(declared, ast.Dict):
        return {}
    for key, call in zip(declared.keys, declared.values, strict=True):
        if key and isinstance(call, ast.Call):
            with suppress(ValueError, TypeError):
                named = {str(it.arg): ast.literal_eval(it.value) for it in call.keywords}
                found[ast.literal_eval(key)] = Parameter(*map(ast.literal_eval, call.args), **named)
    return {
        name: ranges.with_range(each, *model.ranges[name]) if name in model.ranges else each
        for name, each in found.items()
    }

"""What release 1 stored under names that we no longer give, and when that can still be trusted.

It named a user's model by the bytes of its files, and did not name simulated cohorts at all.
"""

import base64
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from relatum.core.digests import digest
from relatum.core.loading import is_installed
from relatum.core.own_code import imported_beside, modules_named, names_used
from relatum.core.records import Json
from relatum.core.sources import EMPTY, bytes_digest, parsed
from relatum.core.stored import write_text
from relatum.migrations.release_2 import ModelSpec, shortcoming

# The SHA-256 that its public modules had.
LIBRARY = {
    "relatum": "c88cf35a4f5f5a67e5a14e2b57ec35d369222ba89392da5114ca283b2324c9d1",
    "relatum.alignment": "c5beb4d97dfe7973a7e67601ea0f39714884bfa9087ac9089b078a71c2b6870a",
    "relatum.alignment.interface": (
        "9f008e219cff142c92ef93b56a95b8d27be46da98be118a9c6cc575e9064822a"
    ),
}
IMPORTS_BY_HAND = {
    *("sys.path", ".addsitedir", ".import_module", "__import__", ".spec_from_file_location"),
    *(".SourceFileLoader", ".load_source", ".run_path", ".run_module", "exec"),
}


Naming = Callable[[str], str]  # from the digest of a model's code to the name of its results


def _model_code(file: Path) -> str:
    files = imported_beside(file, packages=False)
    return bytes_digest(files, [LIBRARY[name] for name in modules_named(files) & set(LIBRARY)])


def unwatched(spec: ModelSpec) -> str:
    """What this model may load that release 1 did not watch, so that its results may be stale."""
    if not (file := spec.path):
        return ""
    files = imported_beside(file)
    for path in sorted(files - imported_beside(file, packages=False)):
        if parsed(path).code != EMPTY:
            return str(path.relative_to(file.parent))
    if IMPORTS_BY_HAND & names_used(file):
        return "the code that it imports from elsewhere"
    for name in sorted({each.split(".")[0] for each in modules_named(files)} - {"relatum"}):
        found = None if name in sys.stdlib_module_names else PathFinder.find_spec(name)
        origin = Path(found.origin).resolve() if found and found.origin else file
        if origin not in files and not is_installed(origin):
            return str(origin)
    return "its data" if spec.data or "DATA_FILES" in names_used(file) else ""


def lasting_name(folder: Path, name: str, model: ModelSpec, naming: Naming) -> str:
    """The name, or that under which release 1 stored the same results in this folder. That one is
    noted, since a comment in the model would change it."""
    if not model.path or unwatched(model):
        return name
    note = folder / "release_1" / name
    if note.exists() and re.fullmatch("[0-9a-f]{16}", noted := note.read_text(errors="replace")):
        return noted
    earlier = naming(_model_code(model.path))
    if next(folder.rglob(f"*{earlier}*.json"), None):
        write_text(note, earlier)
        return earlier
    return name


def notices(folder: Path, name: str, model: ModelSpec, naming: Naming) -> Iterator[str]:
    """Of the fits in a data set's folder that are not used, until the first new one is there."""
    if not model.path:
        return
    now, before = (
        list(folder.glob(f"fits/data/{model.name}/*-{each}.json"))
        for each in (name, naming(_model_code(model.path)))
    )
    if before and not now and (doubt := unwatched(model)):
        yield (
            f"{len(before):,} stored fits of `{model.name}` in {folder.name} will be made again, "
            f"since the release that made them did not watch {doubt}."
        )


def cohort_file(folder: Path, model: ModelSpec, cohorts: Json, recipe: str) -> Path | None:
    """Release 1's file of one model's simulated people, if Snakemake's record shows that it had
    the same settings. `cohorts` has today's, by generating model."""
    path, now = folder / f"{model.name}.json", cohorts[model.name]
    if not path.exists() or unwatched(model) or shortcoming(path, model):
        return None
    spec = {key: now["model"][key] for key in ("name", "file", "options", "ranges", "code")}
    settings = {
        "model": spec | {"code": _model_code(model.path)} if model.path else spec,
        "design": now["design"],
        "cohort": {
            "participants": now["participants"],
            "models": now["shares"],
            "parameters": {name: each["ranges"] for name, each in cohorts.items()},
        },
        "seed": now["seed"],
    }
    param = "settings and code " + digest(json.dumps({"job": settings, "code": recipe}))
    record = Path(".snakemake/metadata", base64.urlsafe_b64encode(bytes(path)).decode())
    with suppress(OSError, ValueError, KeyError):
        return path if param in json.loads(record.read_bytes())["params"] else None
    return None

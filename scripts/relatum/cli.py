"""Take a learning study from its data to a report. Every command works in the current folder."""

# Each command imports what it needs, so that `run` and `--version` start at once.

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import ItemsView
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from tempfile import NamedTemporaryFile
from textwrap import indent
from typing import TYPE_CHECKING, Any, cast

from relatum.core.errors import InputError, listing
from relatum.core.wiring import RESULTS

if TYPE_CHECKING:
    from relatum.collect.protocol import Protocol
    from relatum.collect.settings import Collect
    from relatum.collect.source import Collecting
    from relatum.pipeline.config import Config
    from relatum.pipeline.datasets.chapters import DatasetChapter
    from relatum.pipeline.datasets.models import ModelWiring

HERE = Path(__file__).resolve().parent
# A wheel has its own copy of the workflow. An editable install uses the checkout.
WORKFLOW = HERE / "bundle" if (HERE / "bundle").is_dir() else HERE.parents[1]
CONFIG = Path("config.yaml")
EXAMPLES = ("config", "docs/examples", "workflow/profiles")
DEMO_TASK = Path("config/studies/bandit.csv")
ON_WINDOWS = (
    "relatum does not run on Windows itself. Use the Windows Subsystem for Linux (WSL): type "
    "`wsl --install` in PowerShell, then open Ubuntu and install relatum there."
)


def _config_here() -> Path:
    """In a clone that has no config.yaml it is the demo, as for `make run`."""
    in_clone = Path.cwd() == WORKFLOW and not CONFIG.exists()
    return Path("config/config.yaml") if in_clone else CONFIG


def init(paper: bool) -> None:
    _refuse_to_overwrite(CONFIG)
    text = (WORKFLOW / "config" / ("paper.yaml" if paper else "config.yaml")).read_text("utf-8")
    written = [CONFIG]
    if str(DEMO_TASK) in text:
        _refuse_to_overwrite(task := Path(DEMO_TASK.name))
        shutil.copyfile(WORKFLOW / DEMO_TASK, task)
        text, written = text.replace(str(DEMO_TASK), str(task)), [CONFIG, task]
    CONFIG.write_text(text, encoding="utf-8")
    print(f"Wrote {listing(map(str, written))}. Edit the config if you like, then: relatum run")


def copy_examples() -> None:
    """To the same paths as in a checkout."""
    if taken := [folder for folder in EXAMPLES if Path(folder).exists()]:
        raise InputError(f"{listing(taken)} is already here, and was left as it is.")
    for folder in EXAMPLES:
        shutil.copytree(WORKFLOW / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    print(f"Wrote {listing(EXAMPLES)}.")


def manual(page: str | None) -> None:
    """Show a page of the manual, or list them. The package holds its own copy."""
    import pydoc

    paths = sorted((WORKFLOW / "docs").glob("*/*.md"))
    texts = {path.stem: path.read_text("utf-8") for path in paths}
    if page is None:
        for path in paths:
            print(f"{path.parent.name:12} {path.stem:18} {texts[path.stem].splitlines()[0][2:]}")
        print("To read one, give its name from the second column, as in: relatum manual config")
    elif (name := Path(page).stem) in texts:  # a link's target will do too
        pydoc.pager(texts[name])
    else:
        raise InputError(f"the manual has no page `{page}`. `relatum manual` lists its pages.")


def init_from(export: Path, name: str | None) -> None:
    from relatum.core.configs import read_config
    from relatum.data.drafting.guessing import default_name, draft_config
    from relatum.pipeline.config import load_config
    from relatum.pipeline.locations import check_locations

    _refuse_to_overwrite(CONFIG)
    name = default_name(export) if name is None else name
    check_locations(load_config({"datasets": {name: {"trials": str(export)}}}))
    draft = draft_config(export)
    CONFIG.write_text(draft.text(name), encoding="utf-8")
    print(f"This looks like {draft.program}. Wrote {CONFIG}, with the reason for each line.")
    if draft.missing:
        sys.exit(
            f"The export does not tell {listing(draft.missing)}. Fill in what {CONFIG} marks as "
            "NEEDED, then: relatum check"
        )
    if not _show_datasets(load_config(read_config(CONFIG))):
        sys.exit(f"Edit {CONFIG} as this says, then: relatum check")
    print(f"If that is your experiment: relatum run\nIf not, edit {CONFIG}, then: relatum check")


def _refuse_to_overwrite(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} is already here, and was left as it is.")


def check(path: Path) -> None:
    from relatum.core.configs import read_config
    from relatum.pipeline.config import load_config
    from relatum.pipeline.locations import check_locations
    from relatum.pipeline.run import Run

    values, models = read_config(path), None
    config, fault, notices = load_config(values), "", list[str]()
    check_locations(config)
    try:
        studies = Run(values).studies
        notices = studies["adaptation"].notices()
        models = cast("DatasetChapter", studies["datasets"]).rules.models
    except InputError as error:
        fault = str(error)
    adaptation = config.adaptation
    if names := [*adaptation.selected(), *adaptation.selected_datasets(), *adaptation.extras()]:
        print(f"Adaptation would run: {listing(names, 20)}", *notices, sep="\n  ")
    elif not config.selected():
        print(f"{path} has nothing to run.")
    if not _show_datasets(config, models) or fault:
        raise InputError(fault or "a run would stop. Mend what is refused above.")
    print("Nothing was run or written. Next: relatum run")


def _collecting(path: Path, name: str) -> tuple[dict[str, Any], "Config", "Collect"]:
    """The config as it is written and as it is checked, and the source of this data set."""
    from relatum.collect.source import Collecting
    from relatum.core.configs import read_config
    from relatum.pipeline.config import load_config

    config = load_config(values := read_config(path))
    every: ItemsView[str, object] = config.all_datasets().items()
    found = {key: it.collect for key, it in every if isinstance(it, Collecting) and it.collect}
    if name not in found:
        there = listing(found) or "none"
        raise InputError(
            f"{path} has no data set `{name}` with a `collect` source; it has {there}."
        )
    return values, config, found[name]


def _protocol(config: "Config", name: str) -> "Protocol":
    return cast("Collecting", config.all_datasets()[name]).protocol(config.seed)


def _build_site(values: dict[str, Any], home: str, name: str) -> Path:
    """From a config of this data set alone, since the others' files need not be on a server."""
    import yaml

    alone = values | {"datasets": {name: values[home][name]} if home == "datasets" else {}}
    for study in ("adaptation", "alignment"):
        alone[study] = (values.get(study) or {}) | {"run": [name] if study == home else []}
    site = RESULTS / home / name / "experiment"
    with NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump(alone, file, sort_keys=False)
        # With no hooks, the data set's tables stay where they are.
        arguments = snakemake_arguments([str(site), "--no-hooks", "--configfile", file.name])
        built = subprocess.run(
            [sys.executable, "-m", "snakemake", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    if built.returncode:
        ours = re.search(r"(?ms)^relatum: (?!nobody in)(.+?)(?:\n\n|\Z)", built.stdout)
        raise InputError(ours[1].strip() if ours else built.stdout.strip())
    return site


def serve(path: Path, name: str, host: str, port: int) -> None:
    try:
        from relatum.collect import live, serving
    except ModuleNotFoundError as error:
        raise InputError(
            f"serving needs {error.name}. Install relatum's `experiment` extra, which in a "
            "clone is: make install"
        ) from None

    def load() -> live.Edition:
        values, config, collect = _collecting(path, name)
        build = partial(_build_site, values, config.home(name), name)
        return live.Edition(_protocol(config, name), collect, build)

    if _collecting(path, name)[1].home(name) == "adaptation":
        from relatum.adaptation.design.trial_lists import NO_PILOT

        print(NO_PILOT)
    serving.serve(name, load, host, port)


def people(path: Path, name: str) -> None:
    from relatum.collect.selection import participants, write_roster
    from relatum.data.import_log import ImportLog

    _, config, collect = _collecting(path, name)
    folder, account = collect.place(name), ImportLog()
    found = participants(name, folder, _protocol(config, name), account)
    write_roster(found, sys.stdout)
    if not found:
        account.notes.append(f"Nobody is in {folder}.")
    for note in account.notes:
        print(f"relatum: {note}", file=sys.stderr)


def remove_people(path: Path, name: str, ids: list[str], is_withdrawal: bool) -> None:
    """It needs no task, so it also works after the design has been changed."""
    from relatum.pipeline import withdrawal

    _, config, collect = _collecting(path, name)
    results = RESULTS / config.home(name) / name
    withdrawal.remove(name, collect.place(name), results, ids, is_withdrawal)


def clean(configs: list[Path], removing: bool) -> None:
    from relatum.pipeline import cleaning

    for line in cleaning.clean([*filter(Path.exists, [CONFIG]), *configs], removing):
        print(line, flush=True)


def _show_datasets(config: "Config", models: "ModelWiring | None" = None) -> bool:
    """Returns whether all can be read."""
    from relatum.pipeline.check import would_read

    all_read = True
    for name, dataset in (models.context.datasets if models else config.selected()).items():
        print(f"Data set {name}", flush=True)
        try:
            text = "\n".join(would_read(dataset, name, config.seed, models))
        except (InputError, OSError) as error:
            text, all_read = f"Refused: {_message(error)}", False
        print(indent(text, "  "), flush=True)
    return all_read


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)


def snakemake_arguments(options: list[str]) -> list[str]:
    """Add the workflow, and the config here and all cores unless the user names others."""

    def given(*flags: str) -> bool:
        short = tuple(flag for flag in flags if len(flag) == 2)
        return any(each.split("=")[0] in flags or each.startswith(short) for each in options)

    arguments = [*options]
    for i, option in enumerate(options[:-1]):
        if (option, options[i + 1]) == ("--profile", "slurm") and not Path("slurm").exists():
            arguments[i + 1] = str(WORKFLOW / "workflow/profiles/slurm")
    if not given("--configfile", "--configfiles", "--version"):
        if not (config := _config_here()).exists():
            sys.exit(
                f"relatum: there is no {CONFIG} here. Run `relatum init`, or give --configfile."
            )
        arguments += ["--configfile", str(config)]
    if not given("--cores", "-c", "--jobs", "-j", "--profile"):
        arguments += ["--cores", "all"]
    return ["--snakefile", str(WORKFLOW / "Snakefile"), *arguments]


def run(options: list[str]) -> None:
    """Become Snakemake."""
    from relatum.core.configs import read_config

    arguments = snakemake_arguments(options)
    try:
        for option, value in pairwise(arguments):
            if option == "--configfile":
                read_config(Path(value))  # since Snakemake names no line of a faulty one
    except (InputError, OSError) as error:
        sys.exit(f"relatum: {_message(error)}")
    # Ctrl-C waits until the Snakefile can answer it, or Snakemake would give a traceback.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="relatum", description=__doc__)
    parser.add_argument("--version", action="version", version=version("relatum"))
    commands = parser.add_subparsers(dest="command", required=True)
    starter = commands.add_parser("init", help=f"write a starter {CONFIG} here")
    source = starter.add_mutually_exclusive_group()
    source.add_argument("--paper", action="store_true", help="both studies at full scale")
    source.add_argument(
        "--from",
        dest="export",
        type=Path,
        metavar="PATH",
        help="draft it from a file, folder or zip of trials",
    )
    source.add_argument(
        "--examples", action="store_true", help="copy the configs and files that the manual uses"
    )
    starter.add_argument("--name", help="of that data set, and so of its folder of results")
    checker = commands.add_parser("check", help="say what a run would read, and run nothing")
    server = commands.add_parser("serve", help="run a data set's experiment for participants")
    server.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other computers connect")
    server.add_argument("--port", type=int, default=8000, help="0 takes any that is free")
    roster = commands.add_parser("people", help="list who took part, with their recruitment ids")
    removal = roster.add_mutually_exclusive_group()
    for option, words in (
        ("--withdraw", "remove these people for good, from the data and the results"),
        ("--discard", "remove just these runs, or with no ID everyone so far, as after a pilot"),
    ):
        removal.add_argument(option, nargs="*", action="extend", metavar="ID", help=words)
    for command in (server, roster):
        command.add_argument("name", metavar="NAME", help="a data set with a `collect` source")
    for command in (checker, server, roster):
        command.add_argument("--configfile", type=Path, default=_config_here(), metavar="FILE")
    cleaner = commands.add_parser("clean", help="list stored results that no config uses")
    cleaner.add_argument(
        "--configfile",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help=f"beside {CONFIG} and the configs that have run here",
    )
    cleaner.add_argument("--remove", action="store_true", help="remove them too")
    runner = commands.add_parser(
        "run",
        help="bring the results up to date",
        epilog="Any other option goes to Snakemake: see `relatum manual cluster`.",
    )
    runner.add_argument("target", nargs="*", help="a file to make. Default: the report")
    runner.add_argument("--configfile", metavar="FILE", help=f"default: {CONFIG}")
    runner.add_argument("--cores", metavar="N", help="default: all")
    runner.add_argument("--dry-run", action="store_true", help="only say how long it would take")
    reader = commands.add_parser("manual", help="list the manual's pages, or show one")
    reader.add_argument("page", nargs="?", metavar="PAGE")
    return parser


def _going_on(options: argparse.Namespace) -> str:
    if options.command == "init" and not options.examples and CONFIG.exists():
        return f"{CONFIG} is written. To go on: relatum check"
    return "To go on, give the same command again."


def main() -> None:
    if sys.platform == "win32":
        sys.exit(ON_WINDOWS)
    if sys.argv[1:2] == ["run"] and not {"-h", "--help"} & {*sys.argv}:
        run(sys.argv[2:])
    options = _parser().parse_args()
    try:
        if options.command == "check":
            check(options.configfile)
        elif options.command == "serve":
            serve(options.configfile, options.name, options.host, options.port)
        elif options.command == "people" and (options.withdraw, options.discard) != (None, None):
            ids = options.withdraw or options.discard or []
            remove_people(options.configfile, options.name, ids, options.discard is None)
        elif options.command == "people":
            people(options.configfile, options.name)
        elif options.command == "manual":
            manual(options.page)
        elif options.command == "clean":
            clean(options.configfile, options.remove)
        elif options.examples:
            copy_examples()
        elif options.export:
            init_from(options.export, options.name)
        elif options.name:
            raise InputError("--name goes with --from.")
        else:
            init(options.paper)
    except (InputError, OSError) as error:
        sys.exit(f"relatum: {_message(error)}")
    except KeyboardInterrupt:
        print(f"relatum: stopped. {_going_on(options)}", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)

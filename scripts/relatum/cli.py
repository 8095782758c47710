"""The `relatum` command: the bundled workflow, run in the current folder."""

import argparse
import os
import sys
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).resolve().parent
# A wheel has its own copy of the workflow. An editable install uses the checkout.
WORKFLOW = HERE / "bundle" if (HERE / "bundle").is_dir() else HERE.parents[1]
CONFIG = Path("config.yaml")


def init(paper: bool) -> None:
    if CONFIG.exists():
        sys.exit(f"relatum: {CONFIG} is already here, and was left as it is.")
    CONFIG.write_bytes(
        (WORKFLOW / "config" / ("paper.yaml" if paper else "config.yaml")).read_bytes()
    )
    print(f"Wrote {CONFIG}. Edit it if you like, then: relatum run")


def snakemake_arguments(options: list[str]) -> list[str]:
    """Add the workflow, and the config here and all cores unless the user names others."""

    def given(*flags: str) -> bool:
        short = tuple(flag for flag in flags if len(flag) == 2)
        return any(each.split("=")[0] in flags or each.startswith(short) for each in options)

    arguments = [*options]
    for i, option in enumerate(options[:-1]):
        if (option, options[i + 1]) == ("--profile", "slurm") and not Path("slurm").exists():
            arguments[i + 1] = str(WORKFLOW / "workflow/profiles/slurm")
    if not given("--configfile", "--configfiles", "--help", "-h", "--version"):
        if not CONFIG.exists():
            sys.exit(
                f"relatum: there is no {CONFIG} here. Run `relatum init`, or give --configfile."
            )
        arguments += ["--configfile", str(CONFIG)]
    if not given("--cores", "-c", "--jobs", "-j", "--profile"):
        arguments += ["--cores", "all"]
    return ["--snakefile", str(WORKFLOW / "Snakefile"), *arguments]


def main() -> None:
    parser = argparse.ArgumentParser(prog="relatum", description=__doc__)
    parser.add_argument("--version", action="version", version=version("relatum"))
    commands = parser.add_subparsers(dest="command", required=True)
    starter = commands.add_parser("init", help=f"write a starter {CONFIG} here")
    starter.add_argument("--paper", action="store_true", help="both studies at full scale")
    commands.add_parser("run", help="run the workflow here, with any Snakemake options")
    if sys.argv[1:2] == ["run"]:
        os.execv(
            sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(sys.argv[2:])]
        )
    init(parser.parse_args().paper)

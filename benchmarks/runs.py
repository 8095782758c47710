"""Whole runs through Snakemake."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

ROOT = Path(__file__).resolve().parents[1]
DATA = "results/alignment/d"
# A process starts with its parent's peak memory, so a small one stands between us and a command.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


class Cost(NamedTuple):
    clock: float
    cpu: float
    megabytes: float  # of the largest process
    printed: str
    console: str  # its standard error

    def __str__(self) -> str:
        return f"{self.clock:.1f} s, largest process {self.megabytes:.0f} MB"


def metered(command: list[str], folder: Path, variables: dict[str, str]) -> Cost:
    start, command = time.perf_counter(), [sys.executable, "-c", METER, *command]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    printed, _, used = done.stdout.rstrip().rpartition("\n")
    cpu, megabytes = map(float, used.split())
    return Cost(time.perf_counter() - start, cpu, megabytes, printed, done.stderr)


class Tree(NamedTuple):
    """A version of relatum, and the environment variables that it runs with."""

    root: Path = ROOT
    variables: dict[str, str] = {}  # noqa: RUF012

    def run(
        self, folder: Path, config: dict[str, Any] | None = None, *arguments: str, cores: int = 1
    ) -> Cost:
        """With no config it runs the demo."""
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores)]
        command += ["--snakefile", str(self.root / "Snakefile")]
        if config:
            (folder / "config.yaml").write_text(yaml.safe_dump(config))
            command += ["--configfile", "config.yaml"]
        return metered(command, folder, self.variables | {"PYTHONPATH": str(self.root / "scripts")})


def _cohort(people: int, **settings: Any) -> dict[str, Any]:
    source = {"simulate": {"participants": people, "models": ["memory"]}}
    return {"alignment": {"datasets": {"d": source | settings}}}


def training(tree: Tree, networks: int, feature: str = "size") -> Cost:
    """Reversals of a middling rule, to the table of the networks."""
    experiment = {"schedule": [0.5, -0.5], "features": [feature], "networks": networks}
    config = {"adaptation": {"experiments": {"a": experiment}}}
    with tempfile.TemporaryDirectory() as folder:
        return tree.run(Path(folder), config, "results/adaptation/a/networks.csv")


def fitting(tree: Tree, people: int, *tables: str, **settings: Any) -> Cost:
    """From simulating the people to these tables of the three networks."""
    config = _cohort(people, models=["classifier", "regression", "aligner"], **settings)
    with tempfile.TemporaryDirectory() as folder:
        return tree.run(Path(folder), config, *(f"{DATA}/{it}.csv" for it in tables))


def many_people(tree: Tree, folder: Path) -> dict[str, Any]:
    """Write 5,000 people's trials, and return their config."""
    tree.run(folder, _cohort(50), f"{DATA}/trials.csv")
    trials = pd.read_csv(folder / DATA / "trials.csv")
    copies = [trials.assign(participant=trials["participant"] + f"-{i}") for i in range(100)]
    pd.concat(copies).to_csv(folder / "many.csv", index=False)
    return {"alignment": {"datasets": {"many": {"trials": "many.csv"}}}}


def large_inputs() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        tree, folder = Tree(), Path(name)
        paper = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
        yield f"dry run of config/paper.yaml: {tree.run(folder, paper, '--dry-run')}"
        config = many_people(tree, folder)
        config["alignment"]["datasets"]["many"]["models"] = []
        cost = tree.run(folder, config, "results/alignment/many/anova.csv")
        yield f"5,000 participants, checked and analysed: {cost}"
        yield f"  their figures, workbook and report: {tree.run(folder, config, cores=2)}"

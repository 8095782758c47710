"""Whole runs through Snakemake, by the clock."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml
from baselines import EVALUATIONS, participant_seconds

ROOT = Path(__file__).resolve().parents[1]
RELEASE_1 = "569413e"
NETWORKS, DATA = "results/adaptation/a/networks.csv", "results/alignment/d"
# A process starts with its parent's peak memory, so a small one stands between us and Snakemake.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, largest process {self.megabytes:.0f} MB"


def snakemake(
    folder: str, config: dict[str, Any], *arguments: str, cores: int = 1, root: Path = ROOT
) -> Cost:
    Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores)]
    command += ["--snakefile", str(root / "Snakefile"), "--configfile", "config.yaml"]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", METER, *command], cwd=folder))
    return Cost(time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e3))


def cohort(people: int, **settings: Any) -> dict[str, Any]:
    source = {"simulate": {"participants": people, "models": ["memory"]}}
    return {"alignment": {"datasets": {"d": source | settings}}}


def training(networks: int, cores: int = 1) -> Cost:
    experiment = {"schedule": [0.5, -0.5], "networks": networks}
    with tempfile.TemporaryDirectory() as folder:
        config = {"adaptation": {"experiments": {"a": experiment}}}
        return snakemake(folder, config, NETWORKS, cores=cores)


def against_release_1(rounds: int = 5) -> Iterator[str]:
    """Ratios within each round, since a machine's speed drifts. This needs the git history."""

    def seconds(root: Path, feature: str, networks: int = 10, **keys: Any) -> float:
        grid = {"alpha": [0.15, 0.35, 0.55, 0.75, 0.95][:networks]}
        experiment = {"schedule": ["alpha", "-alpha"], "grid": grid, "features": [feature]}
        config = {"adaptation": {"experiments": {"a": experiment | {"networks": networks} | keys}}}
        with tempfile.TemporaryDirectory() as folder:
            return snakemake(folder, config, NETWORKS, root=root).seconds

    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE_1], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        for root in (old := Path(folder), ROOT):
            seconds(root, "size", 1, course=True)  # compiles the kernels
        for feature in ("size", "color", "number"):
            runs = [
                (seconds(old, feature), seconds(ROOT, feature), seconds(ROOT, feature, course=True))
                for _ in range(rounds)
            ]
            then, now, course = np.transpose(runs)
            yield (
                f"50 networks of {feature}: {_spread(now)} s, {_spread(then / now)}x as fast as "
                f"release 1; with a course {_spread(course / now)}x the time"
            )


def _spread(values: np.ndarray) -> str:
    return f"{np.median(values):.3g} ({values.min():.3g} to {values.max():.3g})"


def fitting(people: int, cores: int = 1, table: str = "fits", **settings: Any) -> Cost:
    """From a trial table that is ready to the table of the three networks' results."""
    config = cohort(people, models=["classifier", "regression", "aligner"], **settings)
    with tempfile.TemporaryDirectory() as folder:
        snakemake(folder, config, f"{DATA}/participants.csv", f"{DATA}/people/data")
        return snakemake(folder, config, f"{DATA}/{table}.csv", cores=cores)


def _against_eager(people: int, table: str, evaluations: int, rounds: int) -> Iterator[str]:
    """The baseline is timed before and after each run, since a machine's speed drifts."""
    eager = [participant_seconds() * evaluations / EVALUATIONS]
    for _ in range(rounds):
        cost = fitting(people, table=table)
        eager.append(participant_seconds() * evaluations / EVALUATIONS)
        each, plain = cost.seconds / people, (eager[-1] + eager[-2]) / 2
        yield f"{people} in a run: {cost}; {plain / each:.0f}x eager's {plain:.0f} s each"


def evidence() -> Iterator[str]:
    fitting(1, table="evidence", evidence={"draws": 16})  # compiles the kernels, if need be
    yield from _against_eager(1, "evidence", 4096, 3)


def fits() -> Iterator[str]:
    fitting(1, evaluations=1)
    yield from _against_eager(1, "fits", EVALUATIONS, 3)
    yield from _against_eager(10, "fits", EVALUATIONS, 1)


def scaling() -> Iterator[str]:
    training(1), fitting(1)
    for what, work, count in (("participants", fitting, 2), ("networks", training, 30)):
        few, many, shared = work(count), work(10 * count), work(10 * count, cores=2)
        yield f"{count} {what}: {few}"
        yield f"{10 * count} {what}: {many}, {many.seconds / few.seconds:.1f}x the time"
        yield f"  on two cores: {shared}, {many.seconds / shared.seconds:.2f}x as fast"


def large_inputs() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        paper = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
        yield f"dry run of config/paper.yaml: {snakemake(folder, paper, '--dry-run')}"
        snakemake(folder, cohort(50), f"{DATA}/trials.csv")
        trials = pd.read_csv(Path(folder, DATA, "trials.csv"))
        copies = [trials.assign(participant=trials["participant"] + f"-{i}") for i in range(100)]
        pd.concat(copies).to_csv(Path(folder, "many.csv"), index=False)
        config = {"alignment": {"datasets": {"many": {"trials": "many.csv", "models": []}}}}
        cost = snakemake(folder, config, "results/alignment/many/anova.csv")
        yield f"5,000 participants, checked and analysed: {cost}"
        yield f"  their figures, workbook and report: {snakemake(folder, config, cores=2)}"
        del config["alignment"]["datasets"]["many"]["models"]
        snakemake(folder, config, "results/alignment/many/people/data")
        yield f"  a dry run of their fits: {snakemake(folder, config, '--dry-run')}"

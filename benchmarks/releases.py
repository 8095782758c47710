"""Today's code by turns with release 2, in CPU time through Snakemake. This needs the git history.

Each figure is also written to results.csv, from which the manual takes it.
"""

import atexit
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import yaml
from baselines import EVALUATIONS, network_seconds, participant_seconds
from runs import ROOT, Cost, Tree, fitting, many_people, training

RELEASE_2, DRAWS = "8ab747b", 4096
RESULTS = Path(__file__).with_name("results.csv")
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}


def _fresh(commit: str) -> Tree:
    """A copy of that commit, with nothing compiled."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    archive = subprocess.check_output(["git", "archive", "--prefix=code/", commit], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    return Tree(folder / "code", {"XDG_CACHE_HOME": str(folder / "cache")})


def _both() -> tuple[Tree, Tree]:
    """Release 2, and today's with any edits to its tracked files."""
    edited = subprocess.check_output(["git", "stash", "create"], cwd=ROOT, text=True).strip()
    return _fresh(RELEASE_2), _fresh(edited or "HEAD")


def _record(name: str, what: str, now: float, then: float, eager: float | None = None) -> str:
    table = pd.read_csv(RESULTS, index_col="name", dtype=object)
    figures = (f"{float(f'{it:.3g}'):g}" if it else "" for it in (now, then / now, (eager or 0) / now))
    table.loc[name] = [what, next(figures), "s", *figures]
    table.to_csv(RESULTS)
    line = f"{what}: {now:.3g} s, {then / now:.2f}x as fast as release 2"
    return f"{line}, {eager / now:.0f}x eager PyTorch" if eager else line


def demo() -> Iterator[str]:
    trees = _both()
    then, now = (tree.run(tree.root, cores=2) for tree in trees)
    yield _record("demo", "The demo, with nothing compiled", now.cpu, then.cpu)
    yield _record("demo_clock", "The demo on two cores, by the clock", now.clock, then.clock)
    yield f"  {re.findall('the run used .*', now.console)[0]}"
    idle = [[tree.run(tree.root, cores=2).clock for tree in trees] for _ in range(5)]
    medians = pd.DataFrame(idle).median()
    yield _record("idle", "A run with nothing to do, by the clock", medians[1], medians[0])


def same_demo() -> Iterator[str]:
    """Release 2's demo did more. Both can run the papers' part of today's."""
    config = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    del config["datasets"]
    then, now = (it.run(it.root, config, cores=2) for it in _both())
    yield _record("same_demo", "The demo's two papers, on both releases", now.cpu, then.cpu)


def _further(
    work: Callable[[Tree, int], Cost], trees: tuple[Tree, Tree], *sizes: tuple[int, int]
) -> list[float]:
    """By tree: a large run less a small one, for each further unit. The order is A, B, B, A."""
    small = [work(tree, few).cpu for tree, (few, _) in zip(trees, sizes, strict=True)]
    large = [work(trees[i], sizes[i][1]).cpu for i in (1, 0)][::-1]
    return [(b - a) / (many - few) for a, b, (few, many) in zip(small, large, sizes, strict=True)]


def jobs(is_avx2: bool = False) -> Iterator[str]:
    """Today's people fill whole vectors of lanes, so that none of them rides for nothing."""
    old, new = (Tree(it.root, it.variables | (AVX2 if is_avx2 else {})) for it in _both())
    for tree in (old, new):  # to compile
        training(tree, 5)
        fitting(tree, 1, "fits", "evidence", evaluations=1, evidence={"draws": 16})

    def row(name: str, what: str, seconds: list[float], eager: float) -> str:
        if is_avx2:  # to which PyTorch is not held
            return _record(f"{name}_avx2", f"{what}, with AVX2", seconds[1], seconds[0])
        return _record(name, what, seconds[1], seconds[0], eager)

    eager = 0 if is_avx2 else participant_seconds()
    seconds = _further(lambda tree, n: fitting(tree, n, "fits"), (old, new), (1, 4), (2, 18))
    yield row("fits", "A further person's three AIC fits", seconds, eager)
    seconds = _further(lambda tree, n: fitting(tree, n, "evidence"), (old, new), (1, 4), (1, 7))
    what = "A further person's evidence for the three networks"
    yield row("evidence", what, seconds, eager * DRAWS / EVALUATIONS)
    eager = 0 if is_avx2 else network_seconds("eager")
    for feature in ("size", "color"):
        seconds = _further(partial(training, feature=feature), (old, new), (5, 55), (5, 55))
        yield row(feature, f"A further network, for {feature}", seconds, eager)


def dry_run() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        runs = []
        for tree, folder in zip(_both(), map(Path, (first, second)), strict=True):
            config = many_people(tree, folder)
            tree.run(folder, config, "results/alignment/many/people/data")
            runs.append(partial(tree.run, folder, config, "--dry-run"))
        then, now = pd.DataFrame([[it().cpu for it in runs] for _ in range(3)]).median()
    yield _record("dry_run", "A dry run of 5,000 people's fits", now, then)

"""Today's code by turns with release 2, in CPU time through Snakemake. This needs the git history.

Each figure is also written to results.csv, from which the manual takes it.
"""

import atexit
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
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
    figures = (
        f"{float(f'{it:.3g}'):g}" if it else "" for it in (now, then / now, (eager or 0) / now)
    )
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
    work: Callable[[Tree, int], Cost], trees: list[Tree], *sizes: tuple[int, int]
) -> list[float]:
    """By tree: a large run less a small one, for each further unit. The order is A, B, B, A."""
    small = [work(tree, few).cpu for tree, (few, _) in zip(trees, sizes, strict=True)]
    large = [work(trees[i], sizes[i][1]).cpu for i in (1, 0)][::-1]
    return [(b - a) / (many - few) for a, b, (few, many) in zip(small, large, sizes, strict=True)]


def _compiled(first_run: Callable[[Tree], Cost], is_avx2: bool) -> list[Tree]:
    trees = [Tree(it.root, it.variables | (AVX2 if is_avx2 else {})) for it in _both()]
    for tree in trees:
        first_run(tree)
    return trees


def _row(name: str, what: str, seconds: list[float], eager: Callable[[], float] | None) -> str:
    """With AVX2 there is no `eager`, since PyTorch would not be held to it."""
    then, now = seconds
    if eager:
        return _record(name, what, now, then, eager())
    return _record(f"{name}_avx2", f"{what}, with AVX2", now, then)


def people(is_avx2: bool = False) -> Iterator[str]:
    def eager_evidence() -> float:
        return participant_seconds(starts=1) * DRAWS / EVALUATIONS

    trees = _compiled(
        lambda it: fitting(it, 1, "fits", "evidence", evaluations=1, evidence={"draws": 16}),
        is_avx2,
    )
    seconds = _further(lambda tree, n: fitting(tree, n, "fits"), trees, (1, 4), (2, 18))
    what = "A further person's three AIC fits"
    yield _row("fits", what, seconds, None if is_avx2 else participant_seconds)
    seconds = _further(lambda tree, n: fitting(tree, n, "evidence"), trees, (1, 4), (1, 7))
    what = "A further person's evidence for the three networks"
    yield _row("evidence", what, seconds, None if is_avx2 else eager_evidence)


def networks(is_avx2: bool = False) -> Iterator[str]:
    """The mean of two rounds. Fifty further networks fill whole jobs of both releases."""
    trees = _compiled(lambda tree: training(tree, 1), is_avx2)
    eager = None if is_avx2 else cache(partial(network_seconds, "eager"))
    for feature in ("size", "color"):
        work = partial(training, feature=feature)
        rounds = pd.DataFrame([_further(work, trees, (1, 51), (1, 51)) for _ in range(2)])
        yield _row(feature, f"A further network, for {feature}", [*rounds.mean()], eager)
        yield f"  by round: {(rounds[0] / rounds[1]).round(2).tolist()}"


def dry_run() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        runs = []
        for tree, folder in zip(_both(), map(Path, (first, second)), strict=True):
            config = many_people(tree, folder)
            tree.run(folder, config, "results/alignment/many/people/data")
            runs.append(partial(tree.run, folder, config, "--dry-run"))
        then, now = pd.DataFrame([[it().cpu for it in runs] for _ in range(3)]).median()
    yield _record("dry_run", "A dry run of 5,000 people's fits", now, then)

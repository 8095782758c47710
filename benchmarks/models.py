"""Step models beside a bare numba loop and beside cpm, in CPU seconds on one thread.

Name some of the parts to run only those. Keep the machine idle. Imports count in the times of
commands, and not in those of functions. Nothing counts the first compile of a model.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[1] / "scripts")
os.environ["TQDM_DISABLE"] = "1"

import numba  # noqa: E402
import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
import yaml  # noqa: E402
from runs import Cost, metered  # noqa: E402

DRAWS, TRIALS, ARMS, REVERSAL = 4096, 90, 3, 15  # the last three are Zorowitz et al.'s (2023)
COLUMNS = {"response": "choice", "reward": "outcome", "item": None}
# Each of these prints its own seconds, after a first call on one person.
IN_PYTHON = f"""
import sys, time, pandas, relatum
frame, call = pandas.read_csv("trials.csv"), getattr(relatum, sys.argv[1])
call(relatum.read(frame[frame.participant == 1], columns={COLUMNS}), "delta")
data, start = relatum.read(frame, columns={COLUMNS}), time.process_time()
found = call(data, "delta")
print(time.process_time() - start)
if sys.argv[1] == "fit":
    found.to_csv("ours.csv")
"""
# cpm's own compiled delta rule, with our ranges and its cheaper Hessian. It gives the chance of the
# second arm, so the chosen one is put there. Its values start at 1/3 and ours at 1/2, so its
# rewards move by as much. The two then have the same likelihood.
IN_CPM = """
import importlib.metadata, sys, time, numba, numpy, pandas
from cpm.applications.reinforcement_learning import RLRW
from cpm.optimisation import FminBound, minimise
frame = pandas.read_csv("trials.csv")
table = pandas.DataFrame({"ppt": frame.participant, "response": 1, "observed": 1})
for place in range(3):
    table[f"arm_{place}"] = (frame.choice + place - 1) % 3 + 1
    table[f"reward_{place}"] = frame.outcome + 1 / 3 - 1 / 2
loss = minimise.LogLikelihood.bernoulli

def fit(rows):
    model = RLRW(table[table.ppt == 1], 3, [[0.5, 0, 1], [5, 0, 20]])
    search = FminBound(
        model, rows.groupby("ppt"), number_of_starts=int(sys.argv[1]), minimisation=loss,
        hessian="finite_differences", approx_grad=True,
    )
    search.optimise()
    return search.export()

numpy.random.seed(0)
fit(table[table.ppt == 1])
start = time.process_time()
found = fit(table)
print(importlib.metadata.version("cpm-toolbox"), time.process_time() - start)
found.to_csv("theirs.csv")
"""
GROUP_IN_PYTHON = f"""
import sys, time, pandas, relatum
frame, models = pandas.read_csv("trials.csv"), ["delta", "delta_two_rates"]
relatum.fit(relatum.read(frame[frame.participant == 1], columns={COLUMNS}), models)
data, start = relatum.read(frame, columns={COLUMNS}), time.process_time()
found = relatum.compare(data, models, seed=int(sys.argv[1]))
assert (found.shares["status"] == "ok").all() and found.population["mean"].notna().any()
print(time.process_time() - start)
"""
# The same two models, compiled, in the wrapper that cpm has for speed. It only fits each person.
GROUP_IN_CPM = """
import sys, time, numba, numpy, pandas
from cpm.generators import Parameters, SessionWrapper, Value
from cpm.optimisation import FminBound, minimise
table = pandas.read_csv("trials.csv").rename(columns={"participant": "ppt"}).assign(observed=1)

@numba.njit
def chances(choices, rewards, up, down, beta):
    values, found = numpy.full(3, 0.5), numpy.empty(len(choices))
    for trial, choice in enumerate(choices):
        total = 0.0
        for arm in range(3):
            total += numpy.exp(beta * (values[arm] - values[choice]))
        found[trial], error = 1 / total, rewards[trial] - values[choice]
        values[choice] += (up if error > 0 else down) * error
    return found

def fit(rows, *rates):
    def model(parameters, data):
        names = rates[0], rates[-1], "beta"
        up, down, beta = (float(getattr(parameters, it).value) for it in names)
        return {"dependent": chances(data["choice"], data["outcome"], up, down, beta)}

    tops = dict.fromkeys(rates, 1) | {"beta": 20}
    free = {it: Value(value=0.5, lower=0, upper=top, prior="uniform") for it, top in tops.items()}
    FminBound(
        SessionWrapper(model, table[table.ppt == 1], Parameters(**free)), rows.groupby("ppt"),
        number_of_starts=5, minimisation=minimise.LogLikelihood.bernoulli, hessian=sys.argv[1],
        approx_grad=True,
    ).optimise()

numpy.random.seed(0)
fit(table[table.ppt == 1], "rate")
start = time.process_time()
fit(table, "rate")
fit(table, "up", "down")
print(time.process_time() - start)
"""


def simulated(people: int, trials: int = TRIALS) -> pd.DataFrame:
    """Delta-rule learners among three arms. One pays 80% of the time, and the others 20%."""
    rng, everyone, parts = np.random.default_rng(0), np.arange(people), []
    rate, beta = rng.uniform(0.2, 0.9, people), rng.uniform(2, 10, (people, 1))
    values = np.full((people, ARMS), 0.5)
    for trial in range(trials):
        block = trial // REVERSAL
        choice = (beta * values + rng.gumbel(size=values.shape)).argmax(1)
        outcome = (rng.random(people) < np.where(choice == block % ARMS, 0.8, 0.2)).astype(int)
        values[everyone, choice] += rate * (outcome - values[everyone, choice])
        own = {"block": block + 1, "trial": trial + 1, "choice": choice, "outcome": outcome}
        parts.append(pd.DataFrame({"participant": everyone + 1} | own))
    return pd.concat(parts).sort_values(["participant", "trial"])


@numba.njit
def bare_loop(draws: np.ndarray, choices: np.ndarray, rewards: np.ndarray) -> np.ndarray:
    """The delta rule's log likelihood at each draw, with no allocation and no check."""
    logs, values = np.zeros(len(draws)), np.empty(ARMS)
    for draw in range(len(draws)):
        rate, beta, values[:] = draws[draw, 0], draws[draw, 1], 0.5
        for trial in range(len(choices)):
            total, chosen = 0.0, choices[trial]
            for arm in range(ARMS):
                total += np.exp(beta * values[arm])
            logs[draw] += beta * values[chosen] - np.log(total)
            values[chosen] += rate * (rewards[trial] - values[chosen])
    return logs


class Bench:
    """Each public method is a part. Its commands run in `folder`."""

    def __init__(self, frame: pd.DataFrame, folder: Path, cpm: str | None) -> None:
        self.frame, self.folder, self.cpm = frame, folder, cpm
        self.people = frame["participant"].nunique()

    def _run(self, frame: pd.DataFrame, *command: str) -> Cost:
        """Of a command on these trials."""
        frame.to_csv(self.folder / "trials.csv", index=False)
        dataset = {"trials": "trials.csv", "columns": COLUMNS, "models": ["delta"]}
        (self.folder / "config.yaml").write_text(yaml.safe_dump({"datasets": {"d": dataset}}))
        return metered(list(command), self.folder, {})

    def _timing_itself(self, frame: pd.DataFrame, *command: str) -> float:
        return float(self._run(frame, *command).printed.split()[-1])

    def _in_python(self, frame: pd.DataFrame, function: str) -> tuple[float, float]:
        """The function's seconds, and the process's megabytes."""
        cost = self._run(frame, sys.executable, "-c", IN_PYTHON, function)
        return float(cost.printed), cost.megabytes

    def _relatum(self, frame: pd.DataFrame, *arguments: str) -> float:
        command = [sys.executable, "-c", "from relatum.cli import main; main()", *arguments]
        return self._run(frame, *command).cpu

    def _baseline(self) -> float:
        draws = np.random.default_rng(0).uniform(0, [1, 20], (DRAWS, 2))
        people = [
            (own["choice"].to_numpy(int), own["outcome"].to_numpy(float))
            for _, own in self.frame.groupby("participant")
        ]
        bare_loop(draws, *people[0])
        start = time.process_time()
        for each in people:
            bare_loop(draws, *each)
        return time.process_time() - start

    def _beside_baseline(self, work: Callable[[], float]) -> str:
        """The baseline is timed before and after, since a machine's speed drifts."""
        before, seconds, after = self._baseline(), work(), self._baseline()
        return f"{seconds:.1f} s, {2 * seconds / (before + after):.1f}x the baseline"

    def baseline(self) -> Iterator[str]:
        each = 1e9 * (seconds := self._baseline()) / DRAWS / len(self.frame)
        yield f"{DRAWS:,} draws for each person: {seconds:.2f} s, {each:.0f} ns a trial"

    def compare(self) -> Iterator[str]:
        found = self._beside_baseline(lambda: self._in_python(self.frame, "compare")[0])
        yield f"relatum.compare with `delta`: {found}"

    def workflow(self) -> Iterator[str]:
        self._in_python(self.frame.query("participant == 1"), "fit")  # compiles it, if need be
        targets = [f"results/datasets/d/{name}.csv" for name in ("fits", "evidence")]
        run = partial(self._relatum, self.frame, "run", *targets, "--cores", "1")
        yield f"from the file to fits.csv and evidence.csv: {self._beside_baseline(run)}"

    def scaling(self) -> Iterator[str]:
        frame, rng = self.frame, np.random.default_rng(0)
        once, megabytes = self._in_python(frame, "compare")
        yield f"compare: {once:.1f} s, {megabytes:.0f} MB"
        steps = frame[["participant", "block", "trial"]].max()
        for what, moved in (("people", ["participant"]), ("trials", ["block", "trial"])):
            copies = [  # with the arms in another order, since a repeat would be dropped
                frame.assign(choice=rng.permutation(ARMS)[frame["choice"]]).assign(
                    **{name: frame[name] + copy * steps[name] for name in moved}
                )
                for copy in range(10)
            ]
            more = pd.concat(copies).sort_values(["participant", "trial"])
            seconds, megabytes = self._in_python(more, "compare")
            ratio = f"{seconds / once:.1f}x the time"
            yield f"ten times the {what}: {seconds:.1f} s, {ratio}, {megabytes:.0f} MB"

    def check(self) -> Iterator[str]:
        some = self.frame.query("participant <= 100")
        seconds = min(self._relatum(some, "check") for _ in range(3))
        yield f"relatum check on {min(self.people, 100)} people: {seconds:.2f} s, the best of 3"

    def fits(self) -> Iterator[str]:
        some = self.frame.query("participant <= 100")
        ours, _ = self._in_python(some, "fit")
        yield f"relatum.fit of `delta` to {min(self.people, 100)} people: {ours:.2f} s"
        if not self.cpm:
            yield "cpm: not timed, since --cpm is not given"
            return
        for starts in (1, 5):  # its default, and the fewest that ours makes
            version, seconds = self._run(some, self.cpm, "-c", IN_CPM, str(starts)).printed.split()[
                -2:
            ]
            nll = pd.read_csv(self.folder / "ours.csv", index_col="participant")["nll"]
            gaps = pd.read_csv(self.folder / "theirs.csv", index_col="ppt")["fun"] - nll
            yield (
                f"cpm {version}, starts {starts}: {float(seconds):.2f} s, "
                f"{float(seconds) / ours:.1f}x ours; its log likelihood is over 0.05 lower for "
                f"{(gaps > 0.05).sum()}, and higher for {(gaps < -0.05).sum()}"
            )

    def group(self) -> Iterator[str]:
        frame = simulated(40, 200)
        command = sys.executable, "-c", GROUP_IN_PYTHON  # whose chains need more or fewer moves
        times = sorted(self._timing_itself(frame, *command, str(seed)) for seed in range(7))
        yield (
            "40 people, 200 trials and two models, to shares and populations: "
            f"{(ours := times[3]):.1f} s, the median of 7 seeds ({times[0]:.1f} to {times[-1]:.1f})"
        )
        for hessian in ("numdifftools", "finite_differences") if self.cpm else ():  # default first
            seconds = self._timing_itself(frame, str(self.cpm), "-c", GROUP_IN_CPM, hessian)
            yield f"cpm, Hessian by {hessian}: {seconds:.1f} s; ours is {ours / seconds:.2f}x"


PARTS = ("baseline", "compare", "workflow", "scaling", "check", "fits", "group")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--people", type=int, default=386)
    parser.add_argument("--trials", help="Zorowitz et al.'s trials. Default: simulated ones")
    parser.add_argument("--cpm", help="the Python of an environment with cpm-toolbox[numba]")
    given = parser.parse_args()
    if not set(given.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    frame = pd.read_csv(given.trials) if given.trials else simulated(given.people)
    frame = frame[["participant", "block", "trial", "choice", "outcome"]]
    frame = frame[frame["participant"] <= given.people]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(frame, Path(folder), given.cpm and str(Path(given.cpm).absolute()))
        kind = "real" if given.trials else "simulated"
        print(f"{bench.people} {kind} people, {len(frame):,} trials")
        for part in given.parts or PARTS:
            print(f"\n{part}")
            for line in getattr(bench, part)():
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()

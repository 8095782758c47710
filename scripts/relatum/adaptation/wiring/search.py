"""The rounds of a search. Each is a checkpoint, which waits for the shards of the one before."""

from itertools import count
from pathlib import Path

import numpy as np

from relatum.adaptation.training.costs import Speed, speed_of, training_effort
from relatum.adaptation.training.planning import SEARCH
from relatum.adaptation.training.rounds import ROUND, round_file
from relatum.adaptation.training.shards import Store
from relatum.adaptation.wiring.context import Context
from relatum.core.effort import Effort
from relatum.core.job import JobSpec, job_spec
from relatum.core.wiring import WaitFor, outdated

# For ± the whole range, on a curve as steep as the paper's. From benchmarks/thresholds.py.
USUAL_NETWORKS = 0.22
ROUND_JOBS = 0.1  # seconds of starting jobs, for each network


class SearchWiring:
    """The files and jobs of each round."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._stores: dict[tuple[Path, int], Store] = {}
        self._latest: dict[str, int] = {}

    def _file(self, name: str, number: int) -> Path:
        store = self.context.store(name)
        return round_file(store.folder, store.plan.search, number)

    def _after(self, name: str, number: int, wait_for: WaitFor) -> Store:
        """The folder is looked at anew for each round, which builds on those before."""
        first, file = self.context.store(name), self._file(name, number)
        wait_for("plan_round", name=name, key=first.plan.search, round=str(number))
        if (key := (file, file.stat().st_mtime_ns)) not in self._stores:
            self._stores[key] = Store(first.plan, first.folder, first.size, ROUND.read(file))
        if number >= self._latest.get(name, 0):  # its store knows the shards of every round
            self._latest[name], self.context.stores[name] = number, self._stores[key]
        return self._stores[key]

    def settled(self, name: str, wait_for: WaitFor) -> Store:
        """With all the networks that an experiment will have."""
        if not self.context.store(name).plan.search:
            return self.context.store(name)
        stores = (self._after(name, number, wait_for) for number in count())
        return next(each for each in stores if each.so_far.is_last)

    def shard_files(self, name: str, wait_for: WaitFor) -> list[Path]:
        return [shard.path for shard in self.settled(name, wait_for).distinct()]

    def inputs(self, name: str, round: str, wait_for: WaitFor) -> list[Path]:
        if not (number := int(round)):
            return []
        shards = self._after(name, number - 1, wait_for).distinct()
        return [self._file(name, number - 1), *(shard.path for shard in shards)]

    def plan_round(self, name: str, key: str, round: str) -> JobSpec:
        plan = self.context.store(name).plan
        if key != plan.search:
            raise outdated(f"the search {key}")
        return job_spec(SEARCH, (plan, self.context.grid(name), int(round)))

    def forecast(self, name: str) -> list[Effort]:
        """A guess at the networks of the rounds that are not planned yet."""
        store = self.context.store(name)
        experiment, cell = store.plan.design.experiment, store.cells[0][1]
        assert experiment.search and experiment.search.most_networks
        values = np.array(experiment.grid[str(experiment.threshold_over)], float)
        usual = USUAL_NETWORKS * (np.ptp(values) / experiment.search.precision) ** 2
        every = min(usual, experiment.search.most_networks) * experiment.cell_count / len(values)
        left = max(every - sum(networks for *_, networks in store.wanted), 0.1 * every)
        engine, device = store.plan.engine_of(cell)
        speed = speed_of(cell, engine, device) or Speed(0, 0, 0)
        unknown = f"any more networks than usual that the search of {name} needs"
        starts = Effort(left * ROUND_JOBS, unknown=unknown)
        return [training_effort(cell, round(left), engine, speed), starts]

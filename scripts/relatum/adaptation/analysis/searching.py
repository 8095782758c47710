"""The next round of a search, from the networks of the rounds before."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relatum.adaptation.analysis.networks import phase_ends, stored_course
from relatum.adaptation.analysis.pathways import counted_networks, pathway_table
from relatum.adaptation.analysis.settings import Grid
from relatum.adaptation.analysis.thresholds import curves
from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.experiment import Labels
from relatum.adaptation.design.lattice import lattice
from relatum.adaptation.training.rounds import ROUND, Round, round_file
from relatum.adaptation.training.shards import Plan, Store
from relatum.core.job import Job
from relatum.migrations import searches
from relatum.stats import placement

FEW_COUNTED = 0.1  # the share of networks that learnt a pathway, below which a curve is given up


def next_round(store: Store, grid: Grid) -> Round:
    """The networks so far and those to add, or the last round if every curve is done."""
    design, over = store.plan.design, str(grid.threshold_over)
    counts = outcomes = pd.DataFrame(columns=grid.columns)
    if store.wanted:
        networks = phase_ends(stored_course(store), grid.names)
        counts, outcomes = (
            pathway_table(networks, grid.columns),
            counted_networks(networks, grid.columns),
        )
    cells, is_last = [], True
    for family in _families(design):
        values = np.array(lattice(design, family))
        own = [
            Tally(grid, values, *(_of(it, each, over) for it in (counts, outcomes)))
            for each in family
        ]
        trained = own[0].trained()
        added = Counter[int]() if trained else _inherited(store, family, values)
        added = added or _added(design, own, trained)
        is_last &= not added
        for i, count in sorted((trained + added).items()):
            cells += [(labels | {over: float(values[i])}, count) for labels in family]
    return Round(cells, is_last)


def _families(design: ResolvedExperiment) -> list[list[Labels]]:
    """One cell of each curve. Conditions branch from the same networks, so they go together."""
    over, families = str(design.experiment.threshold_over), defaultdict(list)
    for labels in design.experiment.points():
        if labels[over] == design.experiment.grid[over][0]:
            families[tuple((labels | {"condition": ""}).values())].append(labels)
    return list(families.values())


def _of(table: pd.DataFrame, curve: Labels, over: str) -> pd.DataFrame:
    same = [table[name] == value for name, value in curve.items() if name != over]
    return table[np.logical_and.reduce(same)]


@dataclass
class Tally:
    """One curve so far."""

    grid: Grid
    values: np.ndarray  # where it may have networks
    counts: pd.DataFrame
    outcomes: pd.DataFrame

    def _sum(self, *columns: str) -> np.ndarray:
        sums = self.counts.set_index(self.grid.threshold_over).reindex(columns=columns).sum(axis=1)
        return sums.reindex(self.values, fill_value=0).to_numpy(int)

    def trained(self) -> Counter[int]:
        every = self._sum("n_relational", "n_representational", "n_excluded")
        return +Counter(dict(enumerate(every.tolist())))

    def binomial(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return (
            self.values,
            self._sum("n_relational_learnt"),
            self._sum("n_relational_learnt", "n_representational_learnt"),
        )

    def is_done(self, precision: float) -> bool:
        x, k, n = self.binomial()
        if (trained := self.trained().total()) < placement.FEWEST:
            return False
        if n.sum() < FEW_COUNTED * trained or np.count_nonzero(n) < 2:
            return True
        (curve,) = curves(self.counts, self.grid, self.outcomes)
        return placement.is_done(curve.fit, precision, x, k, n, curve.widening)


def _inherited(store: Store, family: list[Labels], values: np.ndarray) -> Counter[int]:
    """The networks that are stored for these curves before the search begins."""
    design = store.plan.design
    over, search = str(design.experiment.threshold_over), design.experiment.search
    assert search and search.most_networks

    def is_stored(value: float, count: int) -> bool:
        cells = (design.cell(labels | {over: value}) for labels in family)
        return any(all(it.path.exists() for it in store.cover(cell, count)) for cell in cells)

    most = search.most_networks
    return searches.inherited(store.folder, family, over, values.tolist(), most, is_stored)


def _added(design: ResolvedExperiment, family: list[Tally], trained: Counter[int]) -> Counter[int]:
    """Every curve of a family has its say for as long as one is not done, so that the precision
    decides only when the search stops."""
    search, added = design.experiment.search, Counter[int]()
    assert search and search.most_networks
    size = min(placement.round_size(trained.total()), search.most_networks - trained.total())
    if size and not all(each.is_done(search.precision) for each in family):
        for each, share in zip(family, placement.shares(size, len(family)), strict=True):
            added += placement.place(*each.binomial(), share)
    return added


def main(job: Job, settings: tuple[Plan, Grid, int]) -> None:
    """Decide where a search puts its next networks, or that it is done."""
    (plan, grid, number), folder = settings, job.outputs[0].parents[1]
    before = ROUND.read(round_file(folder, plan.search, number - 1)) if number else Round([], False)
    ROUND.write(job.outputs[0], next_round(Store(plan, folder, so_far=before), grid))

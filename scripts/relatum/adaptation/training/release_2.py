"""The searches that release 2 stored. Today's would not retrace their steps, so it starts from
their networks."""

from collections import Counter
from pathlib import Path

import numpy as np

from relatum.adaptation.design.experiment import Labels
from relatum.adaptation.training.rounds import ROUND, Round
from relatum.adaptation.training.shards import Store
from relatum.core.stored import opens


def rounds(store: Store) -> dict[Path, Round]:
    """Those of release 2 in an experiment's folder, if it still searches."""
    paths = sorted(store.folder.glob("search/*.json")) if store.plan.search else []
    found = {path: ROUND.read(path) for path in paths if opens(path)}
    return {path: each for path, each in found.items() if each.of_release_2}


def inherited(store: Store, family: list[Labels], values: np.ndarray) -> Counter[int]:
    """The most networks that a search of release 2 trained for these curves, within the cap."""
    experiment, options = store.plan.design.experiment, [Counter[int]()]
    over, places = str(experiment.threshold_over), {it: i for i, it in enumerate(values.tolist())}
    assert experiment.search and experiment.search.most_networks

    def is_stored(value: float, count: int) -> bool:
        cells = (store.plan.design.cell(labels | {over: value}) for labels in family)
        return any(all(it.path.exists() for it in store.cover(cell, count)) for cell in cells)

    for each in rounds(store).values():
        own = {
            labels[over]: count
            for labels, count in each.cells
            if labels.get(over) in places
            and labels | {over: 0} in (it | {over: 0} for it in family)
        }
        fits = options[-1].total() < sum(own.values()) <= experiment.search.most_networks
        if fits and all(is_stored(*it) for it in own.items()):
            options.append(Counter({places[value]: count for value, count in own.items()}))
    return options[-1]

"""Where a run would not be what its config seems to ask for. It is refused until that is mended, or
named under `allow`, and then the run and the report state it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from relatum.adaptation.cell import Cell
from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.experiment import Allowance, Experiment
from relatum.adaptation.stimuli.catalogue import Catalogue
from relatum.adaptation.stimuli.fitting import coarseness
from relatum.adaptation.stimuli.images import SIDE
from relatum.core.errors import InputError, listing


class Departure(NamedTuple):
    """One way in which a run would differ from what its config seems to ask for."""

    allowance: Allowance | None  # none where another key has asked for it
    text: str
    remedy: str = ""


def departures(design: ResolvedExperiment, catalogue: Catalogue | None) -> Iterator[Departure]:
    """All those of an experiment."""
    yield from _updates(design)
    cells = [cell for _, cell in design.cells()] if design.encoders or catalogue else []
    yield from rounding(cells, catalogue, _range_of_search(design.experiment))
    if catalogue:
        yield from _images(catalogue, design.experiment.all_features())


def refuse_unless_allowed(found: Iterable[Departure], experiment: Experiment) -> None:
    """Raise an error that gives the `allow` line, if the experiment lacks it."""
    if refused := [it for it in found if it.allowance not in (None, *experiment.allow)]:
        names = dict.fromkeys([*experiment.allow, *(str(it.allowance) for it in refused)])
        raise InputError(
            " ".join(f"{it.text} {it.remedy}" for it in refused)
            + f" To go on as it is, give the experiment `allow: [{', '.join(names)}]`"
        )


def _images(catalogue: Catalogue, features: list[str]) -> Iterator[Departure]:
    if not catalogue.is_split:
        yield Departure(
            None, "With `hold_out: 0`, networks are tested on the images that they train on."
        )
    groups = catalogue.values(features[0])["group"]
    if alone := [catalogue.files[i].name for i in np.flatnonzero(np.bincount(groups)[groups] == 1)]:
        text = f"Images that are in no pair, being alone in their `group`: {listing(alone)}."
        yield Departure("unused_images", text, "Check the spelling of those groups.")
    for feature in features:
        if missing := np.isnan(catalogue.values(feature)["value"]).sum():
            text = f"Images left out because they have no value of `{feature}`: {missing:,}."
            yield Departure("unused_images", text, f"Fill them in, in {catalogue.table.name}.")
    if len(sides := catalogue.longer_sides) > 1:
        yield Departure(
            "unequal_image_sizes",
            f"The images' longer sides differ ({listing(sorted(sides), 3)} pixels). Each is scaled "
            f"to {SIDE}, so the sizes of things in them are not kept.",
            "Pad them to one size.",
        )


def _updates(design: ResolvedExperiment) -> Iterator[Departure]:
    if len(design.experiment.values_of("batch_size")) < 2:
        return
    updates: dict[object, dict[int, int]] = defaultdict(dict)
    for labels, cell in design.cells():
        size, others = cell.training.batch_size, tuple((labels | {"batch_size": 0}).values())
        batches = sum(math.ceil(phase.pairs / size) for phase in cell.phases)
        updates[others][size] = batches * cell.training.steps
    for counts in updates.values():
        if len(set(counts.values())) > 1:
            (least, few), *_, (most, many) = sorted(counts.items(), key=lambda it: it[1])
            yield Departure(
                "unequal_updates",
                f"The sweep of `batch_size` also changes the number of updates, from {many:,} at "
                f"{most} to {few:,} at {least}.",
                "To hold that fixed, give each phase `pairs: 80*batch_size`.",
            )
            return


def _range_of_search(experiment: Experiment) -> set[float]:
    """Rules that only bound a search, which keeps to those that a pool has."""
    over = str(experiment.threshold_over)
    is_searched = experiment.search and over in experiment.rule_names()
    return {abs(float(each)) for each in experiment.grid[over]} if is_searched else set()


def rounding(
    cells: list[Cell], catalogue: Catalogue | None, untrained: Collection[float] = ()
) -> Iterator[Departure]:
    """Of rules that the stimuli cannot show."""
    for text in coarseness(cells, catalogue) if catalogue else ():
        yield Departure("rounded_rules", text, "Add images between their values.")
    rounded = {
        abs(rule): round(abs(rule) * steps) / steps
        for cell in cells
        if cell.stimuli and cell.stimuli.kind == "pool"
        for steps in [cell.stimuli.levels - 1]
        for number, phase in enumerate(cell.phases)
        if cell.feature_in(number) != "number"  # which is rounded for every encoder
        for rule in phase.variation.rules or [phase.rule]
        if abs(rule) not in untrained
    }
    if changes := [f"{a:.3g} to {b:.3g}" for a, b in sorted(rounded.items()) if abs(a - b) > 1e-9]:
        yield Departure(
            "rounded_rules",
            f"A frozen encoder's pool rounds the rules {listing(changes, 4)}.",
            "Use the rounded ones, or set the steps with `pool.levels`.",
        )

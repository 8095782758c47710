"""Whether the user's images have the pairs that a schedule asks for."""

from collections.abc import Iterable, Iterator

import numpy as np

from relatum.adaptation.cell import Cell, Phase
from relatum.adaptation.stimuli.catalogue import Catalogue
from relatum.adaptation.stimuli.folder import Pairing
from relatum.adaptation.stimuli.source import TEST, TRAIN
from relatum.adaptation.stimuli.table import training_rules
from relatum.core.errors import InputError

SAMPLED = 50  # rules of a ramp or of noise


def check_pairs(cells: Iterable[Cell], catalogue: Catalogue) -> None:
    """A ramp or noise takes the nearest pairs there are. A rule that is named must have its own."""
    needed = {
        (cell.feature_in(number), use, abs(rule), cell.stimuli.tolerance)
        for cell in cells
        if cell.stimuli
        for number, phase in enumerate(cell.phases)
        for use, rules in ((TEST, ()), (TRAIN, phase.variation.rules))
        for rule in rules or [phase.rule]
    }
    split = ""
    if catalogue.is_split and "split" not in catalogue.header:
        split = (
            f". Some images are kept for testing: to choose which, give {catalogue.table.name} a "
            "column `split`, with `train` or `test`. To test on the images that are trained on, "
            "put `hold_out: 0` under `stimuli`"
        )
    for feature, use in sorted({each[:2] for each in needed}):
        pairing = Pairing(catalogue.values(feature), use)
        which = f"{'training' if use == TRAIN else 'test'} " if catalogue.is_split else ""
        together = " in one group" if "group" in catalogue.header else ""
        if not pairing.partners(1, 1)[1].any():
            raise InputError(f"no two {which}images{together} differ in `{feature}`{split}")
        for rule, tolerance in sorted(it[2:] for it in needed if it[:2] == (feature, use)):
            if not pairing.partners(rule, tolerance)[1].any():
                pair = pairing.draw(rule, tolerance, np.zeros(1))
                nearest = np.diff(catalogue.values(feature)["value"][pair]).item() / pairing.span
                raise InputError(
                    f"no two {which}images{together} differ in `{feature}` by {rule:g} ± "
                    f"{tolerance:g} of its range. The nearest rule is {nearest:.3g}: use that, or "
                    f"raise `tolerance`{split}"
                )


def coarseness(cells: Iterable[Cell], catalogue: Catalogue) -> Iterator[str]:
    """A sentence for each feature whose values are too few for its ramps or noise."""
    varying: dict[tuple[str, float], set[Phase]] = {}
    for cell in cells:
        for number, phase in enumerate(cell.phases):
            if cell.stimuli and (phase.variation.start is not None or phase.variation.noise):
                key = (cell.feature_in(number), cell.stimuli.tolerance)
                varying.setdefault(key, set()).add(phase._replace(pairs=SAMPLED))
    for (feature, tolerance), phases in varying.items():
        values = catalogue.values(feature)
        pairing, worst = Pairing(values, TRAIN), 0.0
        rules = [training_rules(each, np.random.default_rng(0)) for each in phases]
        for rule in np.unique(np.hstack(rules).round(2)):
            steps = np.diff(values["value"][pairing.draw(rule, tolerance, np.zeros(1))])
            worst = max(worst, abs(steps.item() / pairing.span - rule))
        if worst > tolerance + 0.01:
            yield (
                f"The images have too few values of `{feature}` to follow a ramp or noise: the "
                f"nearest pair is up to {worst:.2g} from its rule, so the change comes in steps."
            )

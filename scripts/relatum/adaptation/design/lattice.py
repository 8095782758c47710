"""The values of `threshold_over` at which a search may put networks."""

from itertools import pairwise

import numpy as np

from relatum.adaptation.design.cells import ResolvedExperiment
from relatum.adaptation.design.experiment import Labels
from relatum.adaptation.stimuli.pairs import RANGES

FEWEST_GAPS = 256
WHOLE = ("pairs", "batch_size", "steps")


def lattice(design: ResolvedExperiment, curves: list[Labels]) -> list[float]:
    """For curves that get the same networks, each given by one of its cells. The values rise."""
    over = str(design.experiment.threshold_over)
    grid = sorted(map(float, design.experiment.grid[over]))
    if over in design.experiment.rule_names():
        cell = design.cell(curves[0])
        kind = cell.stimuli.kind if cell.stimuli else "shapes"
        if kind == "images":  # only the grid's rules are known to have pairs
            return grid
        if kind != "function" and cell.feature == "number":
            return _realised(grid, int(np.ptp(RANGES["number"])))
        if cell.stimuli and kind == "pool":
            return _realised(grid, cell.stimuli.levels - 1)
    parts = 2 ** max(0, int(np.ceil(np.log2(FEWEST_GAPS / (len(grid) - 1)))))
    between = [
        float(f"{it:.6g}") for gap in pairwise(grid) for it in np.linspace(*gap, parts + 1)[1:-1]
    ]
    values = sorted({*grid, *between, *(float(round(each)) for each in between)})
    inside = (each for each in values if grid[0] <= each <= grid[-1])
    return [it for it in inside if all(_is_valid(design, own | {over: it}, over) for own in curves)]


def _realised(grid: list[float], steps: int) -> list[float]:
    """Where rules are rounded to steps, a finer search would only find where the rounding flips."""
    rules = [round(step / steps, 12) for step in range(-steps, steps + 1)]
    inside = [rule for rule in rules if grid[0] <= rule <= grid[-1]]
    return inside if len(inside) > 1 else grid


def _is_valid(design: ResolvedExperiment, labels: Labels, over: str) -> bool:
    try:
        design.cell(labels)
    except ValueError:  # such as half a pair
        return False
    return over not in WHOLE or float(labels[over]).is_integer()

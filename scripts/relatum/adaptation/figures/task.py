"""Figure 1: what the networks see."""

from typing import Any

import pandas as pd

from relatum.adaptation.stimuli.images import render
from relatum.adaptation.stimuli.pairs import RANGES, SHAPES, draw_pairs
from relatum.core.seeds import stream
from relatum.core.tables import Tables
from relatum.report.figures import declare
from relatum.report.layout import panels
from relatum.report.plotting import Drawn

RULE = 0.5
EXAMPLES = 2


@declare(
    shows="example_pairs",
    title="Example pairs",
    caption="Each row has two pairs in which one feature grows from left to right, while the "
    "other four features stay the same within a pair. The paper's Figure 1.",
)
def example_pairs(_: Tables, seed: int) -> Drawn:
    """Draw two pairs of images for each feature."""
    figure, all_axes = panels(2 * EXAMPLES * len(RANGES), 2 * EXAMPLES, (1.35, 1.7))
    rows: list[Any] = []
    for feature in RANGES:
        pairs = draw_pairs(feature, RULE, EXAMPLES, stream(seed, "examples", feature))
        for number, (pair, images) in enumerate(zip(pairs, render(pairs).pixels(), strict=True)):
            for side, name in enumerate(("left", "right")):
                axes = all_axes[len(rows)]
                axes.imshow(images[side], cmap="gray", vmin=0, vmax=1)
                axes.set(xticks=[], yticks=[], title=f"pair {number + 1}, {name}")
                if number == side == 0:
                    axes.set_ylabel(f"{feature}, α = {RULE}")
                place = {"feature": feature, "rule": RULE, "pair": number + 1, "side": name}
                values = {each: pair[each][side] for each in RANGES}
                rows.append(place | values | {"shape": SHAPES[pair["shape"]]})
    return figure, pd.DataFrame(rows)

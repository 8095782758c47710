"""Figure 1: what the networks see."""

from typing import Any

import pandas as pd

from relatum.adaptation.images import render
from relatum.adaptation.stimuli import RANGES, SHAPES, draw_pairs
from relatum.plotting import Drawn, panels
from relatum.seeds import stream

RULE = 0.5
EXAMPLES = 2


def example_pairs(_: dict[str, pd.DataFrame], settings: dict[str, Any]) -> Drawn:
    figure, all_axes = panels(2 * EXAMPLES * len(RANGES), 2 * EXAMPLES, (1.35, 1.7))
    rows: list[Any] = []
    for feature in RANGES:
        pairs = draw_pairs(feature, RULE, EXAMPLES, stream(settings["seed"], "examples", feature))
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

"""The order task's shapes and trial lists, as the site's script takes them."""

import json
from pathlib import Path

import numpy as np

from relatum.adaptation.browser.protocol import ANSWERS, OrderProtocol
from relatum.adaptation.design.trial_lists import STIMULUS, stimulus_columns
from relatum.adaptation.stimuli import images
from relatum.adaptation.stimuli.pairs import RANGES, SHAPES, draw_pairs
from relatum.core.records import Json
from relatum.core.seeds import stream

EXAMPLE_STEP = 0.6  # of the feature's range, between the two pictures that show the property


def _example(protocol: OrderProtocol, number: int) -> list[Json]:
    """Two pictures, one above the other, so that they say nothing of left and right."""
    rng = stream(protocol.seed, "order example", number)
    pair = draw_pairs(protocol.design.feature, EXAMPLE_STEP * rng.choice([-1, 1]), 1, rng)
    return [each[0] for each in stimulus_columns(pair).values()]


def write_materials(site: Path, protocol: OrderProtocol, lists: int) -> dict[str, Json]:
    """Write a script for each list, and return the rest, as `web/lists.ts` describes both."""
    (site / "lists").mkdir()
    for number in range(lists):
        columns = protocol.trial_list(number)
        names = ("question", "block", *STIMULUS)
        own = {
            **protocol.design.conditions(number),
            "example": _example(protocol, number),
            "trials": list(zip(*map(columns.__getitem__, names), strict=True)),
        }
        del own["alpha"], own["group"], own["direction"]  # which the page has no need to tell
        script = f"var ORDER_LIST = {json.dumps(own, separators=(',', ':'))};\n"
        (site / f"lists/{number}.js").write_text(script, encoding="utf-8")
    # Sizes have two decimals, so whole hundredths decide exactly which pixels a shape covers.
    sizes = (np.arange(round(100 * RANGES["size"][1]) + 1) / 100).astype(np.float32)
    return {
        "lists": list(range(lists)),
        "answers": ANSWERS,
        "side": images.SIDE,
        "centres": images.CENTRES,
        "reach": images.REACH,
        "covering": {
            shape: sizes.searchsorted(images.covering_diameter(shape).ravel(), "right").tolist()
            for shape in SHAPES
        },
    }

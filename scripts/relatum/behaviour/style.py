"""A model or a condition keeps its colour from figure to figure. None has the data's black."""

from collections.abc import Iterable
from itertools import cycle

import matplotlib as mpl
import numpy as np

from relatum.modelling.models.registry import BUILT_IN
from relatum.report.plotting import COLOURS, Style, styles

# Okabe and Ito's, and then those of Paul Tol's that lie furthest from them.
PALETTE = (*COLOURS, "#332288", "#882255", "#999933", "#AA4499", "#88CCAA", "#8C510A")
MARKERS = "osD^vPXph*<>"


def model_styles(models: Iterable[str]) -> dict[str, Style]:
    names = list(dict.fromkeys(models))
    every = [*BUILT_IN, *sorted(set(names) - set(BUILT_IN))]
    more = mpl.colormaps["turbo"](np.linspace(0.1, 0.9, max(len(every) - len(PALETTE), 0)))
    looks = zip([*PALETTE, *map(mpl.colors.to_hex, more)], cycle(MARKERS))
    found = {name: {"color": c, "marker": m} for name, (c, m) in zip(every, looks, strict=False)}
    return {name: found[name] for name in names}


def condition_styles(conditions: Iterable[str]) -> dict[str, Style]:
    return styles(sorted(set(conditions)))

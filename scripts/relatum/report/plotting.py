"""One style for every figure, and the marks that several of them share."""

import math
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from relatum.core.stored import atomic
from relatum.report.layout import LINE, grow, letters_across
from relatum.report.lettering import FONT, LETTERS_AN_INCH, breadth, readable, wrapped

Drawn = tuple[Figure, pd.DataFrame]  # a figure and the table that it shows
Style = dict[str, Any]  # keyword arguments for matplotlib

# Readers with any one kind of colour blindness can tell the colours of each palette apart. The
# first, Okabe and Ito's, is for what always means the same: a pathway, or a model. The second is
# for a study's own groups, and the greys are for all else.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
GROUPS = ("#6A3D9A", "#A6A020", "#0B5351", "#E0607E", "#44C0C0", "#663300")
GREYS = ("#1A1A1A", "#808080", "#B8B8B8", "#4D4D4D")
MARKERS = "osD^vPX"
GREY = "#707070"
GUIDE: Style = {"color": GREY, "linestyle": "--", "linewidth": 0.8, "zorder": 0}
SLANTED: Style = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
MOST_IN_LEGEND = 24
HANDLE = 7  # the letters that a mark in a legend takes, with its gaps
TICK_LETTERS = 18
SERIES: ContextVar[tuple[str, ...]] = ContextVar("series", default=())  # see `Drawing.series`

STYLE: Any = {
    "font.family": FONT,
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titley": 1,  # or each drawing would measure the ticks to place it
    "figure.titlesize": 8,
    "legend.fontsize": 8,
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "savefig.dpi": 300,
    "text.parse_math": False,  # a $ in a user's label is a dollar sign
}
mpl.rcParams.update(STYLE)


def styles(keys: Iterable[Any], palette: Sequence[str] = GROUPS) -> dict[Any, Style]:
    """A colour and marker for each series. Many series run along viridis."""
    distinct = list(dict.fromkeys(keys))
    if len(distinct) <= len(palette):
        return {key: {"color": palette[i], "marker": MARKERS[i]} for i, key in enumerate(distinct)}
    shades = mpl.colormaps["viridis"](np.linspace(0, 0.92, len(distinct)))
    return {
        key: {"color": tuple(shade), "marker": "o"}
        for key, shade in zip(distinct, shades, strict=True)
    }


def legend(figure: Figure, series: dict[str, Style]) -> None:
    """Add a legend below the figure, which grows to hold it."""
    named = [(label, style) for label, style in series.items() if label and list(series) != ["all"]]
    shown = named[:: max(1, math.ceil(len(named) / MOST_IN_LEGEND))]
    if shown:
        letters = figure.get_figwidth() * LETTERS_AN_INCH
        labels = [wrapped(readable(label), letters - 2 * HANDLE, 4) for label, _ in shown]
        most = max(1, int(letters // (max(map(breadth, labels)) + HANDLE)))
        rows = math.ceil(len(shown) / most)
        handles = [Line2D([], [], **style) for _, style in shown]
        figure.legend(
            handles, labels, loc="outside lower center", ncols=math.ceil(len(shown) / rows)
        )
        grow(figure, LINE * (1.3 * rows + 0.7 + sum(label.count("\n") for label in labels)))


def band(axes: Axes, x: Any, rows: pd.DataFrame, y: str = "mean", **style: Any) -> None:
    """A curve with its interval shaded."""
    if rows.empty:  # its columns then have no type
        return
    axes.fill_between(x, rows["ci_low"], rows["ci_high"], color=style["color"], alpha=0.2, lw=0)
    axes.plot(x, rows[y], **style)


def bars(axes: Axes, x: Any, rows: pd.DataFrame, y: str = "mean", **style: Any) -> None:
    """Points with their intervals as error bars."""
    axes.vlines(x, rows["ci_low"], rows["ci_high"], color=style["color"], linewidth=0.8)
    axes.plot(x, rows[y], **style)


def grouped_bars(axes: Axes, heights: pd.DataFrame, series: dict[Any, Style]) -> None:
    """One group of bars for each row, and one bar in it for each column."""
    width = 0.8 / max(len(heights.columns), 1)
    for i, column in enumerate(heights.columns):
        places = np.arange(len(heights)) - 0.4 + (i + 0.5) * width
        axes.bar(places, heights[column], width, color=series[column]["color"])
    name_ticks(axes, list(heights.index))


def swatches(series: dict[Any, Style]) -> dict[str, Style]:
    """Legend entries for bars."""
    look = {"marker": "s", "linestyle": "none", "markersize": 7}
    return {str(key): style | look for key, style in series.items()}


def unjoined(series: dict[str, Style]) -> dict[str, Style]:
    """Legend entries for points with no line."""
    return {label: style | {"linestyle": "none"} for label, style in series.items()}


def dodge(number: int, count: int, width: float) -> float:
    """How far from its tick one of several series stands."""
    return width * ((number + 0.5) / count - 0.5)


def tick_labels(names: Sequence[Any]) -> list[str]:
    """Names wrapped to fit an axis."""
    return [
        wrapped(readable(str(name)), TICK_LETTERS, 3 if len(names) < 5 else 2) for name in names
    ]


def name_ticks(axes: Axes, names: Sequence[Any]) -> None:
    """Put names along the x axis, slanted if they are crowded."""
    labels = tick_labels(names)
    is_crowded = len(labels) * (max(map(breadth, labels), default=0) + 2) > letters_across(axes) - 4
    axes.set_xticks(range(len(labels)), labels, **SLANTED if is_crowded else {})
    axes.set_xlim(-0.5, max(len(names), 1) - 0.5)


def stacked(*parts: pd.DataFrame) -> pd.DataFrame:
    """The rows of a figure's several tables as one, in which counts stay whole numbers."""
    counts = (it.astype(dict.fromkeys(it.select_dtypes("int"), "Int64")) for it in parts)
    return pd.concat(counts, ignore_index=True)


def say_if_empty(axes: Axes, empty: bool, reason: str) -> None:
    """Write in an empty panel why it is empty."""
    if empty:
        axes.text(0.5, 0.65, reason, ha="center", color=GREY, transform=axes.transAxes)


def save_pdf(figure: Figure, path: Path) -> None:
    """Write a figure with its fonts, and with no date in it."""
    # matplotlib would declare an OpenType font as TrueType, which some PDF readers refuse.
    kind = 3 if any(each.get_fontfamily()[1:] for each in figure.findobj(Text)) else 42
    with atomic(path) as partial, mpl.rc_context({"pdf.fonttype": kind}):
        figure.savefig(partial, metadata={"CreationDate": None})

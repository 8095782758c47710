"""A figure's size and its panels: at a journal's column widths, or stacked for a phone."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relatum.report.lettering import LETTERS_AN_INCH, breadth, choose_fonts, wrapped

SINGLE, DOUBLE = 3.5, 7.2  # inches: 89 and 183 mm
LINE = 0.135  # inches, of text
FIRST_PANEL = (SINGLE, 1.85)
Form = Literal["whole", "narrow", "first panel"]  # the last two are one column wide
_FORM: ContextVar[Form] = ContextVar("form", default="whole")


@contextmanager
def drawn_as(form: Form) -> Iterator[None]:
    """Figures that are begun within this have that form."""
    token = _FORM.set(form)
    try:
        yield
    finally:
        _FORM.reset(token)


def panels(
    count: int, columns: int = 3, size: tuple[float, float] = (3.3, 2.7), share: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure with so many panels. `size` is what one of them would like, in inches."""
    count, is_narrow = max(count, 1), _FORM.get() == "narrow"
    if _FORM.get() == "first panel":  # the others go to a figure that is never drawn
        figure, unseen = Figure(figsize=FIRST_PANEL, layout="constrained"), Figure()
        return figure, [figure.subplots(), *(unseen.add_subplot() for _ in range(count - 1))]
    columns = min(columns, count, (1 if size[0] > 2.2 else 2) if is_narrow else columns)
    width = SINGLE if is_narrow or size[0] * columns <= 4 else DOUBLE
    rows, shrunk = math.ceil(count / columns), min(width / columns / size[0], 1)
    figure = Figure(figsize=(width, size[1] * max(shrunk, 0.8) * 0.9 * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, sharey=share).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def grow(figure: Figure, inches: float) -> None:
    """Make a figure taller."""
    figure.set_figheight(figure.get_figheight() + inches)


def letters_across(axes: Axes) -> float:
    """How many letters fit across a panel."""
    spec, figure = axes.get_subplotspec(), axes.get_figure(root=True)
    assert spec and figure
    return (figure.get_figwidth() / spec.get_gridspec().ncols - 0.35) * LETTERS_AN_INCH


def finish(figure: Figure) -> None:
    """Wrap every label to its panel, and make the figure taller by what that takes."""
    placed = [(it, spec) for it in figure.axes if (spec := it.get_subplotspec())]
    rows = placed[0][1].get_gridspec().nrows
    up, more = (min(figure.get_figheight() / rows, 2.7) - 0.6) * LETTERS_AN_INCH, 0.0
    for axes, spec in placed:
        is_shared = axes.get_shared_y_axes().joined(axes, placed[0][0])
        if is_shared and spec.is_first_col() and not axes.get_ylabel():
            axes.set_ylabel(placed[0][0].get_ylabel())
        axes.set_ylabel(wrapped(axes.get_ylabel(), up))
        for text in (axes.title, axes.xaxis.label):
            text.set_text(wrapped(text.get_text(), letters_across(axes), 4))
        lines = axes.get_title().count("\n") + axes.get_xlabel().count("\n")
        slanted = [it.get_text() for it in axes.get_xticklabels() if it.get_rotation()]
        drop = max(
            (breadth(it) / LETTERS_AN_INCH / 2 + LINE * it.count("\n") for it in slanted), default=0
        )
        more = max(more, LINE * lines + max(drop - 0.2, 0))
    for text in figure.texts:
        text.set_text(wrapped(text.get_text(), (figure.get_figwidth() - 0.3) * LETTERS_AN_INCH))
        grow(figure, LINE * (1.5 + text.get_text().count("\n")))
    grow(figure, rows * more)
    choose_fonts(figure)

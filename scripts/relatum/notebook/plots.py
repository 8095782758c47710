"""The report's figures, drawn without a change to the user's own matplotlib settings."""

import io
from collections.abc import Callable
from functools import partial

import matplotlib as mpl
from matplotlib.figure import Figure

from relatum.behaviour.settings import Trim
from relatum.core.errors import InputError, listing
from relatum.core.tables import Tables
from relatum.data.files import kept_people
from relatum.data.info import DatasetInfo
from relatum.notebook.frames import as_stored

with mpl.rc_context():  # these set the report's style on being imported
    from relatum.behaviour import curves, figures
    from relatum.modelling.checks.figures import posterior_predictive
    from relatum.modelling.evidence import figures as evidence
    from relatum.report.layout import finish
    from relatum.report.plotting import STYLE, Drawn

Draw = Callable[[Tables, DatasetInfo], Drawn]


def of_behaviour(name: str, tables: Tables, about: DatasetInfo, trim: Trim) -> Figure:
    """A figure from a data set's trials, its participants and their analysis."""
    if not about.measures:
        raise InputError("No trial has a right answer, a reward or a time, so there is no plot.")
    has = {
        figures.learning_curves: True,
        figures.cell_means: about.within,
        curves.curves: about.curves,
    }
    draw = _chosen(name, *filter(has.get, has))
    if draw is curves.curves:
        kept = kept_people(tables["participants"], about)
        tables = {name: as_stored(curves.curve_table(tables["trials"], kept, about, trim), about)}
    return _drawn(draw, {key: each.copy() for key, each in tables.items()}, about)


def of_evidence(name: str, tables: Tables, about: DatasetInfo) -> Figure:
    """A figure from the tables of a comparison."""
    checks = posterior_predictive, evidence.held_out, evidence.prior_check
    draw = _chosen(name, evidence.model_shares, evidence.population, evidence.effects, *checks)
    return _drawn(draw, {key: as_stored(each, about) for key, each in tables.items()}, about)


def _chosen(name: str, *among: Draw) -> Draw:
    by_name = {each.__name__: each for each in among}
    if not isinstance(name, str) or name not in by_name:
        raise InputError(f"There is no plot {name!r:.60} here. There is {listing(by_name)}.")
    return by_name[name]


def _drawn(draw: Draw, tables: Tables, about: DatasetInfo) -> Figure:
    """A figure that a notebook shows, though pyplot does not know it."""
    with mpl.rc_context(STYLE):
        figure, _ = draw(tables, about)
        if about.simulated:
            figure.suptitle("Simulated participants", fontweight="bold")
        finish(figure)
    vars(figure)["_repr_png_"] = partial(_png, figure)
    return figure


def _png(figure: Figure) -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=120)
    return picture.getvalue()

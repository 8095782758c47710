"""The step that draws learning curves along any column."""

import pandas as pd
from matplotlib.ticker import MaxNLocator

from relatum.behaviour import performance
from relatum.behaviour.figures import measure_axis, measure_panels, series_of
from relatum.behaviour.results import Results
from relatum.behaviour.scores import (
    MEANS,
    group_means,
    ordered,
    scored_choices,
    scores_by,
    shown_means,
)
from relatum.behaviour.settings import Trim
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.tables import Tables
from relatum.data.files import kept_people, read_inputs, write_outputs
from relatum.data.info import DatasetInfo
from relatum.report.display import capital, words
from relatum.report.figures import declare
from relatum.report.plotting import GUIDE, Drawn, Style, band, legend, name_ticks
from relatum.report.section import Question, Section, Table

MOST_MARKED = 20  # points of a curve


def main(job: Job, trim: Trim) -> None:
    """Write curves.csv, from trials.csv and participants.csv."""
    given, about = read_inputs(job)
    table = curve_table(given["trials"], kept_people(given["participants"], about), about, trim)
    write_outputs(job, {"curves": table}, about.simulated)


def curve_table(
    trials: pd.DataFrame, kept: pd.DataFrame, about: DatasetInfo, trim: Trim
) -> pd.DataFrame:
    """The mean over people of each measure, at each value of the column that `along` names."""
    scored, parts = scored_choices(trials, about, trim), []
    for along in about.curves:
        own = scored if along in scored else scored.join(trials[along])
        if own.groupby("participant")[along].nunique().max() < 2:
            raise InputError(
                f"`curves` lists {about.name(along)}, which changes within nobody's choices. If it "
                "describes a person, list it under `between` or `covariates` instead."
            )
        keys = [*_split(along, about), along]
        scores = kept[["participant", "condition"]].merge(scores_by(own, keys, about))
        parts.append(group_means(scores, ["condition", *keys], about).assign(along=along))
    table = pd.concat(parts, ignore_index=True)
    table[about.curves] = table[about.curves].convert_dtypes()  # so 3 is not written as 3.0
    return table[["along", *table.columns.drop(["along", *MEANS]), *MEANS]]


def _split(along: str, about: DatasetInfo) -> list[str]:
    """The within factors whose levels get a curve each. Blocks are pooled."""
    return [name for name in about.within if name not in ("block", along)]


@declare(
    shows="curves",
    reads=["about.json", "curves.csv"],
    title="Learning curves",
    caption="Means with 95% intervals over the participants who were kept, and who reached that "
    "point. A grey dashed line is chance, where that is known.",
    leads=True,
)
def curves(tables: Tables, about: DatasetInfo) -> Drawn:
    """A row of panels for each column. Every condition and within cell is in each panel."""
    table = tables["curves"]
    figure, all_axes = measure_panels(len(about.curves), about)
    key: dict[str, Style] = {}
    for number, along in enumerate(about.curves):
        rows = table[table["along"] == along]
        names, series = series_of(rows, _split(along, about), about)
        rows, levels, key = rows.assign(series=names), ordered(rows[along]), series | key
        is_text = not pd.api.types.is_numeric_dtype(rows[along])
        unmarked = {"marker": ""} if len(levels) > MOST_MARKED else {}
        for place, measure in enumerate(about.measures, number * len(about.measures)):
            axes, own = all_axes[place], rows[rows["measure"] == measure]
            for name, curve in own.groupby("series"):
                x = curve[along].map(levels.index) if is_text else curve[along]
                band(axes, x, curve, **key[name] | unmarked)
            if own["chance"].notna().any():
                axes.axhline(own["chance"].mean(), **GUIDE)
            if is_text:
                name_ticks(axes, levels)
            else:
                axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            axes.set_xlabel(capital(words(about.name(along))))
            measure_axis(axes, measure, about)
    legend(figure, key)
    return figure, table


def report(results: Results, section: Section) -> None:
    """Add the curves, with their first and last points."""
    about, question = (
        results.about,
        Question("How did their performance change as they went?", [], figures=["curves"]),
    )
    for along, rows in results["curves"].groupby("along", sort=False):
        title = f"Means by {words(about.name(along))}"
        question.tables.append(Table(title, shown_means(rows, about), "curves.csv"))
        question.answer.append(performance.course(rows, [along], _split(along, about), about))
    section.questions.append(question)
    if about.has_targets or about.has_rewards:
        section.main_figure = "curves"

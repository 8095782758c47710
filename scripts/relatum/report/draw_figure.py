"""Draw one figure as PNG and PDF, with the table that it shows, and its pictures for the page."""

import shutil
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from relatum.core.job import Job
from relatum.core.records import from_json, function_and_settings
from relatum.core.stored import Stored, atomic
from relatum.core.tables import Tables, read_table, write_table
from relatum.report.figures import Drawing
from relatum.report.labels import Key
from relatum.report.layout import SINGLE, finish, narrow
from relatum.report.plotting import SERIES, Drawn, save

SCREEN_DPI = 200


def main(job: Job, settings: Drawing) -> None:
    """Write a figure's five files."""
    png, pdf, csv, wide, stacked = job.outputs
    SERIES.set(settings.series)
    draw, kind = function_and_settings(settings.module, png.stem)
    stored = [path for path in job.inputs if path.suffix == ".json"]
    own = kind and (Stored(kind).read(stored[0]) if stored else from_json(kind, settings.settings))
    text, numbers = (getattr(own, f"{kind}_columns", []) for kind in ("text", "number"))
    csvs = [path for path in job.inputs if path.suffix == ".csv"]
    tables = {path.stem: read_table(path, text, numbers) for path in csvs}
    is_simulated = getattr(own, "simulated", False) or any(
        "simulated" in each and each["simulated"].any() for each in tables.values()
    )

    labelled = {} if is_simulated else _labelled(tables, text)

    def from_tables(given: Tables) -> Drawn:
        copies = {name: each.copy() for name, each in given.items()}
        return draw(copies, own) if kind else draw(copies)

    def drawn() -> Drawn:
        figure, table = from_tables(tables | labelled)
        if is_simulated:
            figure.suptitle("Simulated participants", fontweight="bold")
        finish(figure)
        return figure, table

    figure, table = drawn()
    save(figure, png)
    figure.set_layout_engine("none")  # the others keep that layout, which takes longer than drawing
    save(figure, pdf)
    if labelled:  # the table keeps the user's ids, and the page relabels its own copy
        table = from_tables(tables)[1]
    write_table(csv, table.assign(simulated=True) if is_simulated else table)
    _for_the_page(figure, wide)
    if figure.get_figwidth() > SINGLE:
        with narrow():
            _for_the_page(drawn()[0], stacked)
    else:
        shutil.copy(wide, stacked)


def _labelled(tables: Tables, names: list[str]) -> Tables:
    """The tables of people, such that neither a figure's text nor the order of its points tells an
    id. Someone who was excluded for age is left out, since a point would tell theirs."""
    own = {name: each for name, each in tables.items() if "participant" in each}
    if not own:
        return {}
    people = own.get("participants", pd.concat(own.values()))
    key = Key(people)
    too_old = people.loc[people["status"] == "age", "participant"] if "status" in people else []
    return {
        name: key.relabel(each[~each["participant"].isin(too_old)], names)
        for name, each in own.items()
    }


def _for_the_page(figure: Figure, path: Path) -> None:
    """With a palette, which makes it a quarter of the size."""
    with atomic(path) as partial:
        figure.savefig(partial, dpi=SCREEN_DPI, pil_kwargs={"compress_level": 0})
        with Image.open(partial) as full:
            small = full.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        small.save(partial, dpi=(SCREEN_DPI, SCREEN_DPI))

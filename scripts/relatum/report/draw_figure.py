"""Draw one figure as PNG and PDF, with the table that it shows, and its pictures for the page."""

import base64
import io
import json
import re

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from relatum.core.job import Job
from relatum.core.records import from_json, function_and_settings, to_json
from relatum.core.stored import Stored, atomic, write_text
from relatum.core.tables import Tables, read_table, write_table
from relatum.report.figures import Drawing, Picture, Pictures
from relatum.report.labels import Key
from relatum.report.layout import SINGLE, Form, drawn_as, finish
from relatum.report.plotting import SERIES, Drawn, save_pdf

PRINT_DPI, SCREEN_DPI = 300, 200
PIXELS_AN_INCH = 120  # on the page, which gives a figure's text the size of a caption's


def main(job: Job, settings: Drawing) -> None:
    """Write a figure's four files."""
    png, pdf, csv, for_the_page = job.outputs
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

    def drawn(form: Form) -> Drawn:
        with drawn_as(form):
            figure, table = from_tables(tables | labelled)
        if is_simulated:
            figure.suptitle("Simulated participants", fontweight="bold")
        finish(figure)
        return figure, table

    figure, table = drawn("whole")
    image = _rendered(figure, PRINT_DPI)
    with atomic(png) as partial:
        image.save(partial, dpi=(PRINT_DPI, PRINT_DPI))
    save_pdf(figure, pdf)
    if labelled:  # the table keeps the user's ids, and the page relabels its own copy
        table = from_tables(tables)[1]
    write_table(csv, table.assign(simulated=True) if is_simulated else table)

    def redrawn(form: Form) -> Picture:
        return _picture(_rendered(drawn(form)[0], SCREEN_DPI))

    smaller = image.width * SCREEN_DPI // PRINT_DPI, image.height * SCREEN_DPI // PRINT_DPI
    labels = " ".join(each.get_text() for each in figure.findobj(Text))
    pictures = Pictures(
        _picture(image.resize(smaller, Image.Resampling.HAMMING)),
        redrawn("narrow") if figure.get_figwidth() > SINGLE else None,
        redrawn("first panel") if settings.leads else None,
        " ".join(sorted(set(re.findall("ΔZ|[α-ω][₁₂]?", labels)))),
    )
    write_text(for_the_page, json.dumps(to_json(pictures)))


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


def _rendered(figure: Figure, dpi: int) -> Image.Image:
    """The layout is then fixed, or `savefig` would work it out and draw twice over."""
    figure.set_dpi(dpi)
    (canvas := FigureCanvasAgg(figure)).draw()
    figure.set_layout_engine(None)
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _picture(image: Image.Image) -> Picture:
    """With a palette, which makes it a quarter of the size."""
    small = image.quantize(256, Image.Quantize.FASTOCTREE)
    small.putpalette([255 if it > 251 else it for it in small.getpalette() or ()])  # true white
    small.save(file := io.BytesIO(), "png")
    address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return Picture(address, *(round(it * PIXELS_AN_INCH / SCREEN_DPI) for it in image.size))

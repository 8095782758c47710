"""Draw one figure as PNG and PDF, and write the table that it shows beside them."""

from importlib import import_module

from relatum.job import Job, run
from relatum.plotting import save
from relatum.stored import read_stored
from relatum.tables import read_table, write_table


def main(job: Job) -> None:
    png, pdf, csv = job.outputs
    settings = job.settings["settings"]
    if any(path.name == "about.json" for path in job.inputs):
        settings |= read_stored(job.input("about.json"))
    sources = [path for path in job.inputs if path.suffix == ".csv"]
    tables = {path.stem: read_table(path, settings.get("factors", ())) for path in sources}
    figure, table = getattr(import_module(job.settings["module"]), png.stem)(tables, settings)
    if settings.get("simulated") or any(
        "simulated" in each and each["simulated"].any() for each in tables.values()
    ):
        figure.suptitle("Simulated participants", fontweight="bold")
        table = table.assign(simulated=True)
    save(figure, png)
    save(figure, pdf)
    write_table(csv, table)


if __name__ == "__main__":
    run(main)

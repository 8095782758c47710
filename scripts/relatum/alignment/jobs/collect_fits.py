"""Join a data set's fits into one table, and their predictions into another."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.estimation import fit_table
from relatum.alignment.estimation.fit_files import Fitted, read_fits
from relatum.alignment.jobs.files import with_people, write_outputs
from relatum.core.job import Job


def main(job: Job, models: list[Fitted]) -> None:
    folder = job.outputs[0].parent
    about, fits = ABOUT.read(folder / "about.json"), read_fits(folder, "data", models)
    table = with_people(fit_table.from_records(fits), folder, about)
    predictions = fit_table.predictions(fits, about.widest_axis)
    if not about.has_positions:
        del predictions["distance_error"]
    tables = {"fits": table, "predictions": predictions}
    write_outputs(job, tables, about.simulated)

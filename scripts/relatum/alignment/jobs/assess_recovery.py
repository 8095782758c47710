"""Compare the refitted models and parameters with those that made the simulated people."""

from relatum.alignment.data.about import ABOUT
from relatum.alignment.estimation.fit_files import Fitted, fittable, read_fits
from relatum.alignment.jobs.files import write_outputs
from relatum.alignment.simulation.recovery import recovery_tables
from relatum.core.errors import InputError
from relatum.core.job import Job


def main(job: Job, models: list[Fitted]) -> None:
    folder = job.outputs[0].parents[1]
    generators = fittable(models, ABOUT.read(folder / "about.json"))
    if not generators:
        raise InputError(f"Recovery needs a model that can be fitted to {folder.name}.")
    fits = [fit for each in generators for fit in read_fits(folder, f"from-{each.model}", models)]
    write_outputs(job, recovery_tables(fits), simulated=True)

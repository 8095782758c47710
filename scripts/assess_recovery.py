"""Compare the refitted models and parameters with those that made the simulated people."""

from relatum.alignment.plan import fittable
from relatum.alignment.recovery import recovery_tables
from relatum.alignment.results import read_records, write_outputs
from relatum.errors import InputError
from relatum.job import Job, run
from relatum.stored import read_stored


def main(job: Job) -> None:
    folder, recipes = job.outputs[0].parents[1], job.settings
    generators = fittable(list(recipes), read_stored(folder / "about.json")["has_features"])
    if not generators:
        raise InputError(f"Recovery needs a model that can be fitted to {folder.name}.")
    records = [
        each for name in generators for each in read_records(folder, f"from-{name}", recipes)
    ]
    write_outputs(job, recovery_tables(records), simulated=True)


if __name__ == "__main__":
    run(main)

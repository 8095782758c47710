"""Test every simulated experiment at each sample size."""

from relatum.alignment.power import power_table, power_verdicts
from relatum.alignment.results import write_outputs
from relatum.job import Job, run
from relatum.stored import read_stored


def main(job: Job) -> None:
    batches = [path for path in job.inputs if path.suffix == ".json"]
    experiments = ((path.parent.name, each) for path in batches for each in read_stored(path))
    table = power_table(experiments, job.settings["sample_sizes"], job.settings["level"])
    write_outputs(job, {"power": table, "verdicts": power_verdicts(table)}, simulated=True)


if __name__ == "__main__":
    run(main)

"""Test every simulated experiment at each sample size."""

from relatum.alignment.config import Power
from relatum.alignment.jobs.files import write_outputs
from relatum.alignment.simulation.power import power_table, power_verdicts
from relatum.alignment.simulation.records import EXPERIMENTS
from relatum.core.job import Job


def main(job: Job, settings: Power) -> None:
    batches = [path for path in job.inputs if path.suffix == ".json"]
    experiments = ((path.parent.name, each) for path in batches for each in EXPERIMENTS.read(path))
    table = power_table(experiments, settings.sample_sizes, settings.level)
    write_outputs(job, {"power": table, "verdicts": power_verdicts(table)}, simulated=True)

"""List an experiment's kept weights, its representations, and how far each layer moved."""

from relatum.adaptation.analysis.networks import inside_tables
from relatum.adaptation.training.shards import Plan, Store
from relatum.core.job import Job
from relatum.core.tables import write_table


def main(job: Job, settings: Plan) -> None:
    for name, table in inside_tables(Store(settings, job.outputs[0].parent)).items():
        write_table(job.output(f"{name}.csv"), table)

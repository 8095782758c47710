"""Join an experiment's shards into `networks.csv`, or into its course and learning times."""

from relatum.adaptation.analysis.outcomes import course_table, learning_times, phase_ends
from relatum.adaptation.training.records import SHARD
from relatum.adaptation.training.shards import Sharding
from relatum.core.job import Job
from relatum.core.tables import write_table


def main(job: Job, settings: Sharding) -> None:
    experiment = settings.experiment
    folder = job.outputs[0].parent / "shards"
    course = course_table(
        (shard.labels, SHARD.read(folder / f"{name}.json").records)
        for name, shard in settings.shards().items()
    )
    if job.outputs[0].name == "networks.csv":
        write_table(job.output("networks.csv"), phase_ends(course, list(experiment.grid)))
    else:
        times = learning_times(course, ["feature", *experiment.grid], experiment.criterion)
        write_table(job.output("course.csv"), course)
        write_table(job.output("learning_times.csv"), times)

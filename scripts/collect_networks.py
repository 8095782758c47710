"""Join an experiment's shards into `networks.csv`, or into its course and learning times."""

from relatum.adaptation.outcomes import course_table, learning_times, phase_ends
from relatum.adaptation.plan import shards
from relatum.job import Job, run
from relatum.stored import read_stored
from relatum.tables import write_table


def main(job: Job) -> None:
    experiment = job.settings["experiment"]
    folder = job.outputs[0].parent / "shards"
    course = course_table(
        (shard.labels, read_stored(folder / f"{name}.json")["records"])
        for name, shard in shards(**job.settings).items()
    )
    if job.outputs[0].name == "networks.csv":
        write_table(job.output("networks.csv"), phase_ends(course, experiment["grid"]))
    else:
        times = learning_times(course, ["feature", *experiment["grid"]], experiment["criterion"])
        write_table(job.output("course.csv"), course)
        write_table(job.output("learning_times.csv"), times)


if __name__ == "__main__":
    run(main)

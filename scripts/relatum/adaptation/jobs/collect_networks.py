"""Join an experiment's shards into `networks.csv`, or into its course and learning times."""

from relatum.adaptation.analysis.networks import learning_times, phase_ends, stored_course
from relatum.adaptation.training.shards import Plan, Store
from relatum.core.job import Job
from relatum.core.tables import write_table


def main(job: Job, settings: Plan) -> None:
    store, experiment = Store(settings, job.outputs[0].parent), settings.design.experiment
    course = stored_course(store)
    if job.outputs[0].name == "networks.csv":
        write_table(job.output("networks.csv"), phase_ends(course, list(experiment.factors)))
    else:
        times = learning_times(course, ["feature", *experiment.factors], experiment.criterion)
        write_table(job.output("course.csv"), course)
        write_table(job.output("learning_times.csv"), times)

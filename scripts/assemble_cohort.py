"""Join a cohort's simulated members into the trial table."""

from relatum.alignment.sources.about import write_trials
from relatum.alignment.sources.cohort import cohort_trials, generating_parameters
from relatum.job import Job, run
from relatum.stored import read_stored
from relatum.tables import write_table


def main(job: Job) -> None:
    members = [each for path in job.inputs if path.suffix == ".json" for each in read_stored(path)]
    members.sort(key=lambda member: member["number"])
    trials = cohort_trials(members, job.settings["design"], job.settings["seed"])
    write_trials(job.outputs[0].parent, trials, job.settings, [])
    write_table(job.output("generating_parameters.csv"), generating_parameters(members))


if __name__ == "__main__":
    run(main)

"""Join a cohort's simulated members into the trial table."""

from relatum.alignment.data.account import Account
from relatum.alignment.data.description import write_trials
from relatum.alignment.simulation.cohort import cohort_trials, generating_parameters
from relatum.alignment.simulation.records import MEMBERS
from relatum.alignment.simulation.settings import Assembly
from relatum.core.job import Job
from relatum.core.tables import write_table


def main(job: Job, settings: Assembly) -> None:
    members = [each for path in job.inputs if path.suffix == ".json" for each in MEMBERS.read(path)]
    members.sort(key=lambda member: member.number)
    trials = cohort_trials(members, settings.design, settings.seed)
    write_trials(job.outputs[0].parent, trials, settings.reading, Account())
    write_table(job.output("generating_parameters.csv"), generating_parameters(members))

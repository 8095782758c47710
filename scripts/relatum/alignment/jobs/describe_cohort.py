"""Write down what impostors must match in each condition, and whose trials they take."""

from dataclasses import replace

from relatum.alignment.behaviour.conditions import kept_people
from relatum.alignment.data.about import ABOUT
from relatum.alignment.impostors import conditions
from relatum.alignment.impostors.records import CONDITIONS, Describing
from relatum.alignment.jobs.files import read_inputs
from relatum.core.errors import InputError
from relatum.core.job import Job


def main(job: Job, settings: Describing) -> None:
    given, about = read_inputs(job)
    people = kept_people(given["participants"], about)
    if settings.design:
        found = list(conditions.of_design(people, settings.design, settings))
        about = replace(about, has_features=True, has_positions=True)
    else:
        found = list(conditions.of_trials(people, given["trials"], settings))
    if not found:
        raise InputError("Impostors need a participant who was kept and can be fitted.")
    CONDITIONS.write(job.output("conditions.json"), found)
    ABOUT.write(job.output("about.json"), about)

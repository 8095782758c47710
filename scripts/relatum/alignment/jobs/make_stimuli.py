"""Write the monsters, maps and trial lists that an experiment program loads."""

from relatum.alignment.experiment.materials import write_materials
from relatum.alignment.experiment.settings import Lists
from relatum.core.job import Job


def main(job: Job, settings: Lists) -> None:
    write_materials(job.outputs[0], settings.design, settings.seed, settings.participants)

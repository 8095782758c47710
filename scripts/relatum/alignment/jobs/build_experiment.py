"""Write a data set's study, for a browser and for JATOS."""

from relatum.alignment.collection.building import Building
from relatum.alignment.collection.site import write_site
from relatum.core.job import Job


def main(job: Job, settings: Building) -> None:
    write_site(job.outputs[0], settings.with_secrets(), job.inputs)

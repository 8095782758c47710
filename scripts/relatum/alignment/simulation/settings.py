"""What the job that joins a cohort is told."""

from dataclasses import dataclass

from relatum.alignment.data.reading import Reading
from relatum.alignment.experiment.settings import Layout


@dataclass(frozen=True)
class Assembly(Layout):
    reading: Reading

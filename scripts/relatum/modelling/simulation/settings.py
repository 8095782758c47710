"""What the job that joins a cohort is told."""

from dataclasses import dataclass

from relatum.alignment.experiment.settings import Layout
from relatum.data.reading import Reading

TOO_FEW = "too few people to tell"
TESTS = {
    "alignment_accuracy": "alignment effect on accuracy",
    "alignment_distance_error": "alignment effect on distance error",
    "generalisation_aligned": "generalisation when aligned",
}


@dataclass(frozen=True)
class Assembly(Layout):
    reading: Reading

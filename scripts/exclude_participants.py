"""Score each participant by block, and apply the exclusion rules."""

from relatum.alignment import exclusions
from relatum.alignment.results import read_inputs, write_outputs
from relatum.job import Job, run


def main(job: Job) -> None:
    given, about = read_inputs(job)
    scores = exclusions.block_scores(given["trials"], about["widest_axis"])
    people = exclusions.participant_table(given["trials"], scores, about["factors"], job.settings)
    tables = {"scores": scores, "participants": people, "exclusions": exclusions.summary(people)}
    write_outputs(job, tables, about["simulated"])


if __name__ == "__main__":
    run(main)

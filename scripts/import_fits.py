"""Check a table of finished fits, and write it in our form."""

from pathlib import Path

from relatum.alignment.results import write_outputs
from relatum.alignment.sources.about import describe
from relatum.alignment.sources.factors import personal_columns
from relatum.alignment.sources.fits import read_fits
from relatum.job import Job, run
from relatum.stored import write_stored


def main(job: Job) -> None:
    fits, notes = read_fits(Path(job.settings["path"]), job.settings)
    about = describe(fits, job.settings, notes)
    people = fits[["participant", *personal_columns(fits, about["factors"])]].drop_duplicates()
    participants = people.assign(entropy=None, status="kept")
    write_outputs(job, {"fits": fits, "participants": participants}, about["simulated"])
    write_stored(job.output("about.json"), about)


if __name__ == "__main__":
    run(main)

"""Join a data set's fits into one table, and their predictions into another."""

from relatum.alignment import fit_table
from relatum.alignment.results import read_records, write_outputs
from relatum.job import Job, run
from relatum.stored import read_stored
from relatum.tables import read_table


def main(job: Job) -> None:
    folder = job.outputs[0].parent
    about, records = read_stored(folder / "about.json"), read_records(folder, "data", job.settings)
    people = read_table(folder / "participants.csv", about["factors"]).set_index("participant")
    known = people[about["factors"]].assign(participant_status=people["status"])
    tables = {
        "fits": fit_table.from_records(records)
        .astype({"participant": "str"})
        .join(known, on="participant"),
        "predictions": fit_table.predictions(records, about["widest_axis"]),
    }
    write_outputs(job, tables, about["simulated"])


if __name__ == "__main__":
    run(main)

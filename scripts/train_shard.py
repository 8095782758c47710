"""Train one shard of seeded networks."""

import numpy as np

from relatum.adaptation.settings import Cell
from relatum.adaptation.training import train_shard
from relatum.job import Job, run
from relatum.stored import write_stored


def main(job: Job) -> None:
    cell, stimuli = Cell.from_json(job.settings["cell"]), np.load(job.inputs[0])
    records = train_shard(cell, stimuli, job.settings["engine"], job.settings["device"])
    write_stored(job.outputs[0], {"settings": job.settings, "records": records})


if __name__ == "__main__":
    run(main)

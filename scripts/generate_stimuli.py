"""Write the table of pairs that one shard's networks will see."""

import numpy as np

from relatum.adaptation.settings import Cell
from relatum.adaptation.stimuli import stimulus_table
from relatum.job import Job, run
from relatum.stored import atomic


def main(job: Job) -> None:
    table = stimulus_table(Cell.from_json(job.settings["cell"]), range(*job.settings["networks"]))
    with atomic(job.outputs[0]) as partial:
        np.save(partial, table)


if __name__ == "__main__":
    run(main)

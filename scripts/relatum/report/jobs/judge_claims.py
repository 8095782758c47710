"""Write the scorecard of what replicates."""

import pandas as pd

from relatum.core.job import Job
from relatum.core.records import Json, call_by_name
from relatum.core.tables import write_table
from relatum.core.wiring import RESULTS
from relatum.report.scorecard import Judged


def main(job: Job, settings: dict[str, tuple[str, Json]]) -> None:
    rows = [
        (study, *row)
        for study, (module, own) in settings.items()
        for row in call_by_name(module, "judge", RESULTS / study, settings=own)
    ]
    write_table(job.outputs[0], pd.DataFrame(rows, columns=["study", *Judged._fields]))

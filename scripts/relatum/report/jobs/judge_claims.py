"""Write the scorecard of what replicates."""

import pandas as pd

from relatum.core.job import Job
from relatum.core.records import Json
from relatum.core.records import call_by_name
from relatum.core.tables import write_table
from relatum.core.wiring import RESULTS
from relatum.report.scorecard import Judged


def main(job: Job, settings: dict[str, Json]) -> None:
    rows = [
        (study, *row)
        for study, own in settings.items()
        for row in call_by_name(f"relatum.{study}.claims", "judge", RESULTS / study, settings=own)
    ]
    write_table(job.outputs[0], pd.DataFrame(rows, columns=["study", *Judged._fields]))

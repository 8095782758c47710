"""Copy the small tables of a run of config/paper.yaml from `results/` to docs/paper/tables/.

Cells that the run does not have stay as they were, so the run may be made in parts.
"""

from pathlib import Path

import pandas as pd
from published import PAPER, TABLES

from relatum.core.tables import read_table, write_table

RESULTS = Path("results/adaptation")
# By experiment and table, the rows and further columns that a claim or a finding needs.
WANTED = {
    ("reversal", "networks"): ("feature == 'size' and phase == 1", ["theta", "accuracy"]),
    ("intermediate_search", "networks"): ("phase == 1", ["theta", "accuracy"]),
    ("learning", "networks"): ("phase == 1", ["theta", "accuracy"]),
    ("learning", "course"): ("pairs_trained == 40", ["pairs_trained", "accuracy"]),
    ("course", "learning_times"): ("phase > 0", ["pairs_to_criterion"]),
    ("learning_time", "learning_times"): ("phase > 0", ["pairs_to_criterion"]),
}


def keep(name: str, table: str, cell: list[str]) -> None:
    rows, path = read_table(RESULTS / name / f"{table}.csv"), TABLES / name / f"{table}.csv"
    if table != "pathways":
        which, columns = WANTED.get((name, table), ("phase < 0", []))
        rows = rows.query(which)[[*cell, "network", "phase", *columns]]
    if path.exists():
        earlier = read_table(path)
        rows = pd.concat([earlier[~_in(earlier, rows, cell)], rows]).sort_values(
            cell[1:], kind="stable"
        )
    write_table(path, rows.round(dict.fromkeys(rows.columns.drop(cell), 4)))


def _in(rows: pd.DataFrame, others: pd.DataFrame, cell: list[str]) -> pd.Series:
    return rows.set_index(cell).index.isin(others.set_index(cell).index)


if __name__ == "__main__":
    for name, experiment in PAPER.experiments.items():
        for table in ["pathways", "networks"] + ["course", "learning_times"] * experiment.course:
            if (RESULTS / name / f"{table}.csv").exists():
                keep(name, table, ["feature", *experiment.grid])
    if (diagram := RESULTS / "simplified_model/phase_diagram.csv").exists():
        write_table(TABLES / diagram.relative_to(RESULTS), read_table(diagram).round(4))

"""The run of the first paper that is kept in docs/paper/tables/."""

from pathlib import Path

import pandas as pd

from relatum.adaptation.analysis import thresholds
from relatum.adaptation.analysis.pathways import LEARNT
from relatum.adaptation.analysis.settings import grid_of
from relatum.core.configs import read_config
from relatum.core.tables import Tables, read_table
from relatum.pipeline.config import load_config

DOCS = Path(__file__).resolve().parents[1]
TABLES = DOCS / "paper/tables"
PAPER = load_config(read_config(DOCS.parent / "config/paper.yaml")).adaptation
KEPT = {name: each for name, each in PAPER.experiments.items() if (TABLES / name).exists()}
STUDY = PAPER.model_copy(update={"experiments": KEPT})


def table(experiment: str, name: str) -> pd.DataFrame:
    return read_table(TABLES / experiment / f"{name}.csv")


def counts_of(experiment: str) -> pd.DataFrame:
    """Where a cell's pathways are not kept for the networks that learnt, the paper's count stands
    in. The scorecard leaves such cells out."""
    counts = table(experiment, "pathways")
    return counts.fillna({own: counts[name] for name, own in LEARNT.items()})


def fitted(experiment: str) -> Tables:
    """Its counts, and the tables of thresholds that the workflow makes from them."""
    counts = counts_of(experiment)
    return {"pathways": counts} | thresholds.tables(counts, grid_of(STUDY.experiments[experiment]))

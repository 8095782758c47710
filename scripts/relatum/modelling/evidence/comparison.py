"""From each person's evidence to the group's winner, and the checks on it."""

import pandas as pd

from relatum.core.job import Job
from relatum.core.tables import Tables, read_table
from relatum.data.files import read_kept, write_outputs
from relatum.data.info import INFO, DatasetInfo
from relatum.modelling.checks import bands, curves, replicates
from relatum.modelling.estimation.evidence_records import Evidence
from relatum.modelling.estimation.fit_files import fittable, read_evidence, read_index
from relatum.modelling.evidence import prediction
from relatum.modelling.evidence.hierarchy import Hierarchy
from relatum.modelling.evidence.people import evidence_table, winners
from relatum.modelling.evidence.sampling import Sampling
from relatum.modelling.evidence.verdicts import verdict_table
from relatum.modelling.selection.winners import held_by_bounds


def prediction_tables(
    records: list[Evidence],
    evidence: pd.DataFrame,
    people: pd.DataFrame,
    scores: pd.DataFrame,
    about: DatasetInfo,
) -> Tables:
    """How well the models predict the same people."""
    held_out, scores = prediction.held_out_table(records, evidence), scores.query("in_means")
    return {
        "held_out": held_out,
        "prediction": prediction.prediction_table(held_out, people),
        "predictive": bands.by_block(records, evidence, people, scores, about),
    }


def main(job: Job, settings: Sampling) -> None:
    """Compare the models by their evidence, for the participants who were kept."""
    folder = job.outputs[0].parents[1]
    about = INFO.read(folder / "about.json")
    people, scores = read_kept(folder, about), read_table(folder / "scores.csv")
    kept = set(people["participant"])
    records = [
        it for it in read_evidence(folder, "data", settings.models) if it.participant in kept
    ]
    evidence = evidence_table(records)
    won = people.merge(winners(evidence))
    tables = Hierarchy.read(folder, settings).share_tables(won) | {"winners": won}
    tables |= prediction_tables(records, evidence, people, scores, about)
    lacks, trials = read_index(folder).lacks, read_table(folder / "trials.csv", about.text_columns)
    models = (
        fittable(settings.models, lacks)
        if replicates.are_needed(about.curves, about.within, lacks)
        else []
    )
    drawn = {it.model: replicates.read(folder / f"replicates/{it.model}.npz") for it in models}
    own = curves.person_scores(trials, about, drawn, settings.seed)
    tables["predictive_curves"] = bands.by_curve(own, people, lacks)
    bounded = held_by_bounds(read_table(folder / "fits.csv"), people)
    verdicts = verdict_table(evidence, tables, bounded, lacks)
    write_outputs(job, tables | {"verdicts": verdicts}, about.simulated)

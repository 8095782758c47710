"""From the shards' records to tables of networks, and of what is inside them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from relatum.adaptation.cell import Cell, Phase
from relatum.adaptation.design.experiment import Labels
from relatum.adaptation.training.checkpoints import weights_file
from relatum.adaptation.training.records import Measurement
from relatum.adaptation.training.shards import Plan, Store
from relatum.core.job import Job
from relatum.core.tables import write_table


def _kind(phase: Phase) -> str:
    if phase.variation.start is not None:
        return "ramp"
    return "empty" if not phase.pairs else "mixed" if phase.variation.rules else "steady"


def course_table(
    shards: Iterable[tuple[Labels, Cell, list[Measurement]]], criterion: float
) -> pd.DataFrame:
    """Every measurement. Columns about the schedule are there only if it varies in that way."""
    parts = []
    for labels, cell, records in shards:
        rows = pd.DataFrame([labels | vars(record) for record in records])
        within = rows.groupby(["network", "phase"])["pairs_trained"].diff()
        rows["pairs_seen"] = within.fillna(rows["pairs_trained"]).groupby(rows["network"]).cumsum()
        phases = rows["phase"].to_numpy() - 1
        rows["phase_kind"] = np.array([_kind(each) for each in cell.phases])[phases]
        rows["phase_feature"] = np.array([*map(cell.feature_in, range(len(cell.phases)))])[phases]
        rows["phase_shared"] = phases < cell.shared
        parts.append(rows.astype({"pairs_seen": int, "delta_z_start": float}))
    table = pd.concat(parts, ignore_index=True)
    usual = {
        "phase_kind": table["phase_kind"] == "steady",
        "phase_feature": table["phase_feature"] == table["feature"],
        "phase_shared": ~table["phase_shared"],
        "delta_z_start": table["phase_feature"] == table["feature"],
    }
    table = table.drop(columns=[name for name, rows in usual.items() if rows.all()])
    return table.assign(diverged=table["theta"].isna(), learnt=table["accuracy"] > criterion)


def stored_course(store: Store) -> pd.DataFrame:
    """Every measurement in an experiment's stored shards."""
    records = ((labels, it.cell, it.read().records) for labels, own in store.shards for it in own)
    return course_table(records, store.plan.design.experiment.criterion)


def phase_ends(course: pd.DataFrame, grid: Sequence[str]) -> pd.DataFrame:
    """Each network's last measurement in each phase."""
    return course.drop_duplicates(["feature", *grid, "network", "phase"], keep="last")


def learning_times(course: pd.DataFrame, keys: Sequence[str], criterion: float) -> pd.DataFrame:
    """Pairs into each phase at which accuracy first exceeded the criterion; empty if never."""
    reached = course["pairs_trained"].where(course["accuracy"] > criterion)
    groups = course.assign(pairs_to_criterion=reached).groupby(
        [*keys, "network", "phase", "rule"], sort=False
    )
    return groups["pairs_to_criterion"].min().astype("Int64").reset_index()


def inside_tables(store: Store) -> dict[str, pd.DataFrame]:
    """Of an experiment that keeps its weights. A branch's first phases are its trunk's."""
    files, profiles, layers = [], [], []
    for labels, shards in store.shards:
        for shard in shards:
            trunks = store.trunks(shard.cell, shard.used)
            for each in shard.read().insides:
                place = labels | {"network": each.network, "phase": each.phase}
                homes = [it for it in trunks if each.phase < shard.cell.shared]
                home = next((it for it in homes if each.network in it.used), shard)
                file = weights_file(home.path, each.network, each.phase)
                files.append(place | {"file": Path(file).relative_to(store.folder).as_posix()})
                for feature, points in each.profiles.items():
                    offset = 0 if _by_rule(shard.cell) else np.mean([z for _, z in points])
                    profiles += [
                        place | {"phase_feature": feature, "value": value, "z": z - offset}
                        for value, z in points
                    ]
                layers += [
                    place | {"layer": layer, "moved": moved, "norm": norm}
                    for layer, (moved, norm) in each.layers.items()
                ]
    moves = pd.DataFrame(layers)
    return {
        "weights": pd.DataFrame(files).drop_duplicates(),
        "representation": pd.DataFrame(profiles).drop_duplicates(
            [*place, "phase_feature", "value"]
        ),
        "layers": moves.assign(relative=moves["moved"] / moves["norm"].where(moves["norm"] > 0)),
    }


def _by_rule(cell: Cell) -> bool:
    """A function's images have no values, so its profile is ΔZ by rule."""
    return cell.stimuli is not None and cell.stimuli.kind == "function"


def collect_networks(job: Job, settings: Plan) -> None:
    """Join an experiment's shards into `networks.csv`."""
    course = stored_course(Store(settings, job.outputs[0].parent))
    write_table(job.outputs[0], phase_ends(course, list(settings.design.experiment.factors)))


def collect_course(job: Job, settings: Plan) -> None:
    """Join an experiment's shards into its course and its learning times."""
    experiment = settings.design.experiment
    course = stored_course(Store(settings, job.outputs[0].parent))
    times = learning_times(course, ["feature", *experiment.factors], experiment.criterion)
    write_table(job.output("course.csv"), course)
    write_table(job.output("learning_times.csv"), times)


def collect_insides(job: Job, settings: Plan) -> None:
    """List an experiment's kept weights, its representations, and how far each layer moved."""
    for name, table in inside_tables(Store(settings, job.outputs[0].parent)).items():
        write_table(job.output(f"{name}.csv"), table)

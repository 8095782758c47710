"""The table of exported pairs."""

import numpy as np
import pandas as pd

from relatum.adaptation.design.resolving import listed
from relatum.adaptation.stimuli.catalogue import Catalogue
from relatum.adaptation.stimuli.table import source_of
from relatum.adaptation.training.shards import Plan, Store
from relatum.adaptation.training.trials import SIDES, trials_of
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.tables import write_table


def trial_table(store: Store, originals: list[str]) -> pd.DataFrame:
    """`originals` names the user's own images. A network accepts a pair if ΔZ·θ > 0."""
    parts = []
    for labels, shard in store.exported():
        for trials in trials_of(shard.cell, shard.read(), source_of(shard.cell)):
            own, pairs = trials.choices, trials.pairs
            rows = {"network": own.network, "phase": own.phase, "use": trials.use}
            rows |= {"trial": np.arange(1, len(pairs) + 1), "phase_feature": trials.feature}
            rows |= {"rule": pairs["rule"], "step": pairs["step"]}
            for i, side in enumerate(SIDES):
                rows[side] = [f"{shard.export_name}/{names[i]}" for names in trials.files]
                rows[f"{side}_value"] = pairs["values"][:, i]
                if originals:
                    rows[f"{side}_original"] = np.take(originals, pairs["images"][:, i])
            product = np.multiply(own.theta, own.delta_z)
            choice = np.select([product > 0, product < 0], ["as_shown", "swapped"], "")
            rows |= {"theta": own.theta, "delta_z": own.delta_z, "choice": choice}
            correct = pd.Series(product > 0, dtype="boolean")
            correct = correct.mask((pairs["step"] == 0) | np.isnan(product))
            parts.append(pd.DataFrame(labels | rows | {"correct": correct}))
    return pd.concat(parts, ignore_index=True)


def strayed(store: Store) -> int:
    """How many exported networks are not those of the tables, as after a change of hardware."""
    count = 0
    for labels, shard in store.exported():
        exported = {(it.network, it.phase): it.theta for it in shard.read().records}
        for other in store.cover(store.plan.design.cell(labels), shard.used.stop):
            if other.path.exists():
                ends = {(it.network, it.phase): it.theta for it in other.read().records}
                both = exported.keys() & ends.keys()
                count += len({key[0] for key in both if abs(exported[key] - ends[key]) > 1e-3})
    return count


def main(job: Job, settings: Plan) -> None:
    """List the exported pairs, with the networks' choices."""
    store, experiment = Store(settings, job.outputs[0].parents[1]), settings.design.experiment
    if count := strayed(store):
        raise InputError(
            f"{count} of the networks for {job.outputs[0]} learnt differently from those in the "
            "result tables, which were trained on other hardware. Give the experiment "
            "`keep_weights: true`, so that one training gives both."
        )
    originals = []
    if experiment.stimuli and experiment.stimuli.images:
        catalogue = Catalogue(listed(experiment.stimuli), experiment.all_features())
        originals = [path.relative_to(catalogue.folder).as_posix() for path in catalogue.files]
    write_table(job.outputs[0], trial_table(store, originals))

"""Train the networks of one shard, from their seeds or from where their trunk left them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from relatum.adaptation.cell import ShardSettings
from relatum.adaptation.training.apparatus import Apparatus, Watch
from relatum.adaptation.training.checkpoints import insides, load_state, save_state, weights_file
from relatum.adaptation.training.records import SHARD, Choices, Inside, Measurement, TrainedShard
from relatum.adaptation.training.schedule import Trainer
from relatum.core.job import Job

R = TypeVar("R", Measurement, Choices, Inside)


def train_shard(
    apparatus: Apparatus, stimuli: np.ndarray, path: Path = Path(), trunks: Sequence[Path] = ()
) -> TrainedShard:
    """A kept cell's weights go beside `path`. A branch copies the records of its trunk's shards,
    so that it stands without them."""
    cell, networks = apparatus.cell, np.unique(stimuli["network"]).tolist()
    stored = {file: SHARD.read(file) for file in trunks}
    homes = {n: file for file in reversed(trunks) for n in range(*stored[file].settings.networks)}
    records: list[Measurement] = []
    choices: list[Choices] = []
    seen: list[Inside] = []
    for group in apparatus.groups(networks):
        states = []
        for network in group if cell.shared else ():
            trunk = stored[homes[network]]
            states.append(load_state(weights_file(homes[network], network, cell.shared)))
            records += _of(network, trunk.records)
            if cell.kept:
                choices += _of(network, trunk.choices)
                seen += _of(network, trunk.insides)
        trainer = Trainer(apparatus, apparatus.start(group, states), group, stimuli)
        for phase in range(cell.shared, len(cell.phases) + 1):
            before = trainer.engine.weights() if cell.kept else []
            if phase > cell.shared:
                records += trainer.run(phase - 1)
            if cell.kept:
                seen += insides(trainer, phase, before if phase > cell.shared else [])
                for network, state in zip(group, trainer.engine.state(), strict=True):
                    save_state(weights_file(path, network, phase), state)
        choices += trainer.choices
    span = (networks[0], networks[-1] + 1)
    settings = ShardSettings(cell, span, apparatus.engine, apparatus.device)
    records.sort(key=lambda record: record.network)
    return TrainedShard(settings, records, tuple(choices), tuple(seen))


def _of(network: int, records: Sequence[R]) -> list[R]:
    return [each for each in records if each.network == network]


def main(job: Job, settings: ShardSettings) -> None:
    """Train one shard of seeded networks."""
    cell = settings.cell
    apparatus = Apparatus(cell, settings.engine, settings.device)
    watch = Watch(apparatus)
    trunks = [path for path in job.inputs if path.name == "shard.json"]
    shard = train_shard(apparatus, np.load(job.inputs[0]), job.outputs[0], trunks)
    embeddings = [path for each in cell.features() for path in apparatus.embedding_files(each)]
    SHARD.write(job.outputs[0], shard, watch.dependencies([*trunks, *embeddings]))

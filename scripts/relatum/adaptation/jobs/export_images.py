"""Write the images that one shard's networks saw."""

from relatum.adaptation.stimuli.files import write_image
from relatum.adaptation.stimuli.table import source_of
from relatum.adaptation.training.records import SHARD, ShardSettings
from relatum.adaptation.training.trials import trials_of
from relatum.core.job import Job


def main(job: Job, settings: ShardSettings) -> None:
    folder, source = job.outputs[0], source_of(settings.cell)
    folder.mkdir(parents=True, exist_ok=True)
    for trials in trials_of(settings.cell, SHARD.read(job.input("shard.json")), source):
        if trials.choices.network not in range(*settings.networks):
            continue
        for i, names in enumerate(trials.files):
            if not all((folder / name).exists() for name in names):
                (pair,) = source.images(trials.feature, trials.pairs[i : i + 1]).channels()
                for name, image in zip(names, pair, strict=True):
                    write_image(folder / name, image)

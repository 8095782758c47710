"""List the exported pairs, with the networks' choices."""

from relatum.adaptation.analysis.exports import strayed, trial_table
from relatum.adaptation.design.resolving import listed
from relatum.adaptation.stimuli.catalogue import Catalogue
from relatum.adaptation.training.shards import Plan, Store
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.core.tables import write_table


def main(job: Job, settings: Plan) -> None:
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

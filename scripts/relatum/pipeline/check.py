"""What a run would read of each data set, with nothing written."""

import io
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from pathlib import Path
from textwrap import wrap

import pandas as pd

from relatum.alignment import authors_fits
from relatum.alignment.config import AlignmentDataset
from relatum.alignment.networks.registry import WITH_NETWORKS
from relatum.alignment.raw_logs import read_raw_logs
from relatum.behaviour.exclusions import exclusion_lines, screen
from relatum.behaviour.mixed_models import formula_lines, plans
from relatum.choice.config import ChoiceDataset
from relatum.choice.planning import planned_trials
from relatum.collect.selection import anyone_finished
from relatum.collect.source import Collecting
from relatum.collect.tables import read_collected
from relatum.collect.wording import wording
from relatum.core.errors import InputError, listing
from relatum.data.description import describe_trials
from relatum.data.import_log import ImportLog
from relatum.data.info import DatasetInfo
from relatum.data.locations import is_address
from relatum.data.overview import overview
from relatum.data.trials import read_trials
from relatum.modelling.estimation.fit_files import fittable
from relatum.modelling.estimation.imported import import_fits
from relatum.modelling.models.model import Model
from relatum.modelling.people import read_people
from relatum.modelling.settings import Dataset
from relatum.pipeline.datasets.models import ModelWiring


def would_read(
    dataset: Dataset, name: str = "", seed: int = 0, models: ModelWiring | None = None
) -> Iterator[str]:
    """In lines of text. With `models`, also which of them would be fitted."""
    further = [*dataset.reading().further, *(models.columns(dataset.to_fit) if models else [])]
    reading = dataset.reading().model_copy(update={"further": further})
    location = getattr(dataset, dataset.source)
    if isinstance(dataset, Collecting) and dataset.collect:
        folder, protocol = dataset.collect.place(name), dataset.protocol(seed)
        wording(dataset.collect, protocol)  # which refuses faulty texts
        reading = protocol.reading(reading)
        if anyone_finished(name, folder, protocol):
            questions = list(dataset.collect.questions)
            tables, account = read_collected(name, folder, protocol, reading, questions)
            yield from _described(tables["trials"], account, dataset)
            return
        if isinstance(dataset, ChoiceDataset):
            trials, account = planned_trials(dataset.planning(protocol, reading), lists=8)
            yield from wrap(f"The methods will say: {protocol.description('People')}", 96)
            if models and dataset.to_fit:
                about = describe_trials(trials, reading, account)
                yield from _would_fit(trials, about, name, models)
        meanwhile = f" Until then, {dataset.known_size():,} people will be simulated."
        yield f"Nobody in {folder} has finished yet.{meanwhile if dataset.simulate else ''}"
        yield f"To run it for people: relatum serve {name}"
    elif dataset.source == "simulate":
        yield f"{dataset.known_size():,} people will be simulated."
    elif dataset.source == "osf" or is_address(location):
        yield f"{location} will be downloaded, and is read only then."
    elif dataset.fits:
        given = Path(location).expanduser(), reading, dataset.models
        if isinstance(dataset, AlignmentDataset):
            fits, notes = authors_fits.import_fits(*given)
        else:
            fits, notes = import_fits(*given, [each.spec() for each in WITH_NETWORKS.values()])
        yield f"Fits: {fits['participant'].nunique():,} people, {listing(fits['model'].unique())}"
        yield from notes
    else:
        reader = read_trials if dataset.trials else read_raw_logs
        trials, account = reader(Path(location).expanduser(), reading)
        yield from _described(trials, account, dataset)
        if models and dataset.to_fit:
            yield from _would_fit(trials, describe_trials(trials, reading, account), name, models)


def _would_fit(
    trials: pd.DataFrame, about: DatasetInfo, name: str, models: ModelWiring
) -> Iterator[str]:
    """A user's step model is taken through one person's trials, uncompiled."""
    dataset = models.context.dataset(name)
    people, lacks = read_people(trials, about, models.listing(name, dataset.to_fit, dataset.models))
    if not (person := next(people, None)):
        return
    suited = fittable([models.fitted(name, each) for each in dataset.to_fit], lacks)
    sys.dont_write_bytecode = True  # beside the user's files
    yield f"Models: {listing([each.model for each in suited], 20)}"
    for each in suited:
        if each.spec.file and models.entry(each.model).in_steps and not each.spec.conda:
            with redirect_stderr(io.StringIO()):  # the traceback that a job would log
                if steps := Model(each.spec).steps:
                    steps.trials(person.in_view(each.view))
            yield f"Your model {each.model} was tried on one person's trials, with no fault found."


def _described(trials: pd.DataFrame, account: ImportLog, dataset: Dataset) -> Iterator[str]:
    about = describe_trials(trials, dataset.reading(), account)
    if about.unfittable and dataset.to_fit:
        raise InputError(about.unfittable)
    yield from overview(trials, about, account).splitlines()
    people = screen(trials, about, dataset.screening())["participants"]
    yield from exclusion_lines(people)
    given, regressing = {"trials": trials, "participants": people}, dataset.regressing()
    yield from formula_lines(plans(given, about, regressing), regressing)

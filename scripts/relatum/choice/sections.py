"""The report's section of each data set at the top level, with what a choice task adds."""

from pathlib import Path

from relatum.choice.config import ChoiceDataset
from relatum.choice.methods import TaskSummary
from relatum.collect.sections import add_sessions, waiting
from relatum.modelling.models.registry import Entry
from relatum.modelling.sections import planning
from relatum.modelling.sections.dataset import section_of
from relatum.modelling.sections.results import ModelResults
from relatum.report.section import Section


def sections(
    folder: Path,
    settings: tuple[tuple[dict[str, ChoiceDataset], dict[str, Entry]], dict[str, TaskSummary]],
) -> dict[str, Section]:
    """Given the data sets, the models, and the task of each data set that collects."""
    (datasets, entries), tasks = settings
    found = {}
    for name, dataset in datasets.items():
        task = tasks.get(name)
        if task and task.is_waiting:
            extras = {"power"} & set(dataset.extras)
            found[name] = waiting(name, planning.questions(folder / name, extras, {}))
            continue
        results = ModelResults(folder / name, dataset, entries)
        results.wording.design += [task.description] if task else []
        found[name] = section_of(results)
        if task:
            about = f"{found[name].summary} {task.description.partition('. ')[0]}."
            found[name].task = found[name].task._replace(description=about)
        if task and dataset.collect and not dataset.simulate:
            add_sessions(results, found[name], dataset.collect.participants, task.cells)
    return found

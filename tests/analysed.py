"""A data set taken through its jobs in this process, and the simulated cohort as a plain table."""

import tempfile
from functools import cached_property
from pathlib import Path

import pandas as pd

from programs.cohort import PEOPLE, expected_counts
from relatum.behaviour import analysis, choice_shares, curves, exclusions, follow_ups, mixed_models
from relatum.behaviour.settings import FORMULAS, STEPS
from relatum.core.job import Job
from relatum.core.tables import read_table
from relatum.data import trials
from relatum.data.info import INFO
from relatum.data.reading import Source
from relatum.modelling.people import LearningTrials
from relatum.modelling.sections.dataset import section_of
from relatum.modelling.sections.results import ModelResults
from support import dataset

COUNTS = ["participant", "block", "n_trials", "n_correct"]


class Analysed:
    """Its tables are its items. Each job runs only once something of it is asked for."""

    def __init__(self, path, kind=dataset, **settings):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder, self.dataset = Path(self._scratch.name), kind(**settings)
        trials.main(self.job("trials"), Source(str(path), None, self.dataset.reading()))
        self.about = INFO.read(self.folder / "about.json")
        self.said = (self.folder / "reading.txt").read_text()

    def job(self, *inputs, mixed=False):
        tables = [it for step in STEPS.values() for it in step.tables if ("/" in it) == mixed]
        names = [*(f"{name}.csv" for name in tables), "exclusions.txt", FORMULAS]
        given = [self.folder / name for name in ("about.json", *(f"{it}.csv" for it in inputs))]
        return Job(given, [self.folder / name for name in names])

    def __getitem__(self, name):
        if not (self.folder / f"{name}.csv").exists():
            exclusions.main(self.job("trials"), self.dataset.screening())
        if not (self.folder / f"{name}.csv").exists():
            job = self.job("trials", "participants", "scores", "cell_scores")
            if name == "curves":
                curves.main(job, self.dataset.rt_trim)
            elif name.startswith("mixed/"):
                job = self.job("trials", "participants", mixed=True)
                mixed_models.main(job, self.dataset.regressing())
            elif alone := {"follow_ups": follow_ups, "choice_shares": choice_shares}.get(name):
                alone.main(job)
            else:
                analysis.main(job, self.dataset.analysing())
        return read_table(self.folder / f"{name}.csv", self.about.text_columns)

    @cached_property
    def concluded(self):
        self["anova"]
        return (self.folder / "exclusions.txt").read_text()

    @cached_property
    def people(self):
        return list(LearningTrials(self["trials"]).fittable())

    def section(self):
        """Its part of the page, without models."""
        unfitted = self.dataset.model_copy(update={"models": []})
        for name in unfitted.tables():
            self[name]
        return section_of(ModelResults(self.folder, unfitted, {}))

    def text(self):
        """All that the page says of behaviour, of the people and of the methods."""
        section = self.section()
        parts = ("answer", "sentences", "more_sentences", "doubts", "notes")
        said = [text for it in section.questions for part in parts for text in getattr(it, part)]
        return "\n".join([*said, *(it for each in section.methods for it in each)])

    def statuses(self):
        """Of those who were not kept."""
        people = self["participants"].query("status != 'kept'")
        return dict(people[["participant", "status"]].to_numpy())

    def counts(self):
        return self["scores"][COUNTS].to_numpy().tolist()


def plain_table():
    """Under our own headers, with options as names."""
    rows = [
        (person.id, person.group, person.age, n, t.block, t.item, t.target, t.response, t.rt)
        for person in PEOPLE
        for n, t in enumerate((t for trials in person.blocks.values() for t in trials), 1)
    ]
    names = "participant group age trial block item target response rt"
    return pd.DataFrame(rows, columns=names.split())


def true_counts():
    return pd.DataFrame(expected_counts())[COUNTS].to_numpy().tolist()

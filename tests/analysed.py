"""A data set taken through its jobs in this process, and the simulated cohort as a plain table."""

import tempfile
from functools import cached_property
from pathlib import Path

import pandas as pd

from programs.cohort import PEOPLE, expected_counts
from relatum.alignment.config import Alignment
from relatum.behaviour import analysis, exclusions, follow_ups
from relatum.behaviour.sections import effects as behaviour
from relatum.behaviour.sections import people
from relatum.behaviour.sections.results import Results
from relatum.behaviour.settings import TABLES
from relatum.core.job import Job
from relatum.core.tables import read_table
from relatum.data import trials
from relatum.data.info import INFO
from relatum.data.reading import Source
from relatum.modelling.people import fittable_people
from relatum.modelling.sections import methods
from support import dataset

COUNTS = ["participant", "block", "n_trials", "n_correct"]


class Analysed:
    """Its tables are its items. Each job runs only once something of it is asked for."""

    def __init__(self, path, **settings):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder, self.dataset = Path(self._scratch.name), dataset(**settings)
        trials.main(self.job("trials"), Source(str(path), None, self.dataset.reading()))
        self.about = INFO.read(self.folder / "about.json")
        self.said = (self.folder / "reading.txt").read_text()

    def job(self, *inputs):
        names = [*(f"{name}.csv" for name in TABLES), "exclusions.txt"]
        given = [self.folder / name for name in ("about.json", *(f"{it}.csv" for it in inputs))]
        return Job(given, [self.folder / name for name in names])

    def __getitem__(self, name):
        if not (self.folder / f"{name}.csv").exists():
            exclusions.main(self.job("trials"), self.dataset.screening())
        if not (self.folder / f"{name}.csv").exists():
            job = self.job("trials", "participants", "scores", "cell_scores")
            analysis.main(job, self.dataset.analysing())
        return read_table(self.folder / f"{name}.csv", self.about.text_columns)

    @cached_property
    def concluded(self):
        self["anova"]
        return (self.folder / "exclusions.txt").read_text()

    @cached_property
    def people(self):
        return list(fittable_people(self["trials"]))

    def text(self):
        """All that the page says of behaviour, of the people and of the methods."""
        self["anova"]
        follow_ups.main(self.job("participants", "cell_scores"))
        results = Results(self.folder, self.dataset.model_copy(update={"models": []}), Alignment())
        asked = [*behaviour.questions(results), people.question(results)]
        parts = ("answer", "sentences", "more_sentences", "doubts", "notes")
        said = [text for each in asked for part in parts for text in getattr(each, part)]
        return "\n".join([*said, *methods.paragraphs(results)[0]])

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

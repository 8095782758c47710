import csv
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from relatum.data.drafting.guessing import draft_config
from relatum.data.scoring import is_correct
from relatum.data.trials import read_trials
from relatum.modelling.settings import Dataset


class Drafted(NamedTuple):
    draft: object
    text: str
    config: dict

    def read(self, **edits):
        """`columns` fills in what the draft asks for."""
        columns = self.config.get("columns", {}) | edits.get("columns", {})
        dataset = Dataset(**self.config | edits | {"columns": columns})
        trials, _ = read_trials(Path(dataset.trials), dataset.reading())
        return trials.assign(correct=is_correct(trials))

    def counts(self, **edits):
        """{(participant, block from 1): (trials, right answers)}"""
        trials = self.read(**edits)
        blocks = trials["block"].rank(method="dense").astype(int)
        cells = trials.groupby(["participant", blocks])["correct"]
        return {key: (len(own), own.sum()) for key, own in cells}


@pytest.fixture
def drafted():
    def of(path):
        draft = draft_config(path)
        text = draft.text("mine")
        return Drafted(draft, text, yaml.safe_load(text)["datasets"]["mine"])

    return of


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="data.csv", **dialect):
        (path := tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)
        return path

    return save

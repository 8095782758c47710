"""Which results of a user's model, as release 2 stored them, are kept."""

import json

import pytest

from relatum.core.dependencies import ALL_READS
from relatum.core.records import to_json
from relatum.migrations import release_2
from relatum.modelling.estimation.fit_files import with_bounds
from relatum.modelling.estimation.records import Fit
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.person import INDEX, Index, Truth

NOISY, QUIET = (
    "def predict(task, parameters, rng): learn(rng)",
    "def predict(task, p, rng): learn()",
)


@pytest.fixture
def model_of(tmp_path):
    def model_of(source):
        for name in ("norms.csv", "more.csv"):
            (tmp_path / name).touch()
        (tmp_path / "mine.py").write_text(source)
        return ModelSpec("mine", None, str(tmp_path / "mine.py"))

    return model_of


def store(path, error, **envelope):
    path.parent.mkdir(parents=True, exist_ok=True)
    fit = {"k": 2, "status": "ok", "fresh_nll_se": error}
    path.write_text(json.dumps({"format": 1, "content": [fit], **envelope}))
    return path


@pytest.mark.parametrize(
    ("source", "error", "fits", "evidence"),
    [
        (NOISY, 0.3, True, True),
        (NOISY, 0.0, False, True),
        (QUIET, 0.0, False, True),
        (f"DETERMINISTIC = True\n{QUIET}", 0.0, True, True),
        (f"import numpy, scipy.stats\n{NOISY}", 0.3, True, True),
        (f"import yaml\n{NOISY}", 0.3, False, False),
        (f"open('norms.csv')\n{NOISY}", 0.3, False, False),
        (f"DATA_FILES = ['norms.csv']\nopen('norms.csv')\n{NOISY}", 0.3, True, True),
        (f"DATA_FILES = ['norms.csv']\nopen('more.csv')\n{NOISY}", 0.3, False, False),
    ],
)
def test_only_what_falls_short_is_made_again(tmp_path, model_of, source, error, fits, evidence):
    model = model_of(source)
    paths = [
        store(tmp_path / "fits/data/mine/a-b.json", error),
        store(tmp_path / "fits/from-mine/mine/a-c.json", None),
        store(tmp_path / "weighings/data/mine/a-d.json", None),
    ]
    assert [release_2.current(it, model) == it for it in paths] == [fits, fits, evidence]


def test_a_replacement_stays_in_use_once_what_it_replaced_is_removed(tmp_path, model_of):
    model, old = model_of(f"open('norms.csv')\n{NOISY}"), store(tmp_path / "a-b.json", 0.3)
    new = store(release_2.current(old, model), 0.3, depends_on=to_json([ALL_READS]))
    assert release_2.current(old, model) == new != old
    old.unlink()
    assert release_2.current(old, model) == new


def test_its_bounds_are_read_from_the_source(model_of):
    model = model_of("PARAMETERS = {'a': Parameter(0, 1), 'b': Parameter(0, high=9), 'c': C}")
    fit = Fit("p", "mine", 3, 30, 0, Truth(), "ok", 9, {"a": 1, "b": 9, "c": 0}, "a b c")
    assert with_bounds([fit], model)[0].at_bound == "b c"


def test_an_index_of_people_opens(tmp_path):
    content = {"people": ["a"], "has_features": False, "timed": ["b"], "size": [9, 3]}
    (path := tmp_path / "index.json").write_text(json.dumps({"format": 1, "content": content}))
    assert INDEX.read(path) == Index(["a"], ["features"], {"rt": ["b"]}, size=(9, 3))

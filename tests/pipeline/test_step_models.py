"""A step model that a data set lists by its path, through the real workflow."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from relatum import cli
from relatum.core.errors import InputError
from relatum.core.job import Job
from relatum.modelling.estimation.batches import complete
from relatum.modelling.models.registry import CustomModel, registry
from relatum.modelling.person import INDEX, Index
from relatum.pipeline.config import load_config
from relatum.pipeline.run import Run
from support import GUESSING, Project

pytestmark = pytest.mark.long
MODEL = """
import numpy as np
from relatum import Parameter, softmax

PARAMETERS = {"rate": Parameter(0, 1)}

def start(p, n_items, n_options):
    return np.full(2, 0.5)

def choose(values, p, trial):
    return softmax(4 * values)

def learn(values, p, trial, outcome):
    values[outcome.choice + int(outcome.reward > 1) * 9] += p.rate * (
        outcome.reward - values[outcome.choice]
    )

def latents(values, p, trial, outcome):
    return {"error": outcome.reward - values[outcome.choice]}
"""
DATA = {"trials": "trials.csv", "models": ["lab/mine.py", "random"], "evidence": {"draws": 1024}}
TABLES = [f"results/datasets/d/{each}.csv" for each in ("fits", "evidence", "latents")]


def bandit(people):
    """Simulated people who mostly stay after a win. Each misses the fifth trial."""
    rows = []
    for who in range(people):
        rng, choice = np.random.default_rng(who), 0
        for trial in range(1, 31):
            reward = int(rng.random() < (0.8, 0.3)[choice])
            answer = (None, None) if trial == 5 else ("ab"[choice], reward)
            rows.append((f"p{who}", trial, *answer, True))
            choice = choice if rng.random() < (0.4, 0.9)[reward] else 1 - choice
    return pd.DataFrame(rows, columns=["participant", "trial", "response", "reward", "simulated"])


def by_hand(rate, rows):
    """Each trial's choice probability and prediction error."""
    values, found = {"a": 0.5, "b": 0.5}, []
    for choice, reward in rows[["response", "reward"]].to_numpy():
        if choice not in values:
            found.append((np.nan, np.nan))
            continue
        other = values["a" if choice == "b" else "b"]
        found.append((special.expit(4 * (values[choice] - other)), reward - values[choice]))
        values[choice] += rate * found[-1][1]
    return np.array(found)


def nll(rate, rows):
    return -np.nansum(np.log(by_hand(rate, rows)[:, 0]))


def stored(project):
    files = project.result("datasets/d").glob("*/data/*/*.json")
    return {it: it.stat().st_mtime_ns for it in files if not it.name.startswith("batch")}


def made(project, *tables):
    """The results that a run stores, by kind and model."""
    before = stored(project)
    project.run(*tables)
    after = stored(project)
    assert before.items() <= after.items()
    return sorted(f"{it.parts[-4]} {it.parts[-2]}" for it in after.keys() - before)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("steps") / "my project", warm=True)
    project.write("lab/mine.py", MODEL)
    bandit(6).to_csv(project.folder / "trials.csv", index=False)
    jobs = project.configure(datasets={"d": DATA | {"unanswered": "wrong"}}).run(*TABLES)
    assert (jobs["fit_model"], jobs["weigh_model"]) == (2, 2)
    return project


@pytest.fixture
def copied(finished, tmp_path):
    return Project(shutil.copytree(finished.folder, tmp_path / "copy"), warm=True)


def test_fits_evidence_and_latents_are_those_of_a_plain_loop(finished):
    fits, evidence, latents, trials = (
        finished.table(f"datasets/d/{each}.csv")
        for each in ("fits", "evidence", "latents", "trials")
    )
    assert len(latents.merge(trials, on=["participant", "trial"])) == len(latents) == 2 * 180
    assert set(latents.query("model == 'random'")["probability"].dropna()) == {0.5}
    assert latents["simulated"].all()
    for who, rows in bandit(6).groupby("participant"):
        own = f"model == 'mine' and participant == '{who}'"
        fit, weighed = fits.query(own).iloc[0], evidence.query(own).iloc[0]
        grid = np.array([nll(rate, rows) for rate in np.linspace(0.005, 0.995, 100)])
        near = np.clip(grid.argmin() / 100 + np.array([-0.01, 0.02]), 0, 1)
        best = optimize.minimize_scalar(nll, bounds=near, args=(rows,))
        assert fit["nll"] == pytest.approx(best.fun, abs=1e-3)
        exact = special.logsumexp(-grid) - np.log(100)
        assert weighed["log_evidence"] == pytest.approx(exact, abs=4 * weighed["se"] + 0.005)
        found = latents.query(own)[["probability", "error"]]
        np.testing.assert_allclose(found, by_hand(fit["rate"], rows), atol=1e-12)


def test_a_new_person_costs_only_their_results_and_their_failure_stops_nobody(copied):
    trials = bandit(8)
    trials.loc[trials.index[-1], "reward"] = 2  # which this model takes for an index
    trials.to_csv(copied.folder / "trials.csv", index=False)
    kinds = ["fits mine", "fits random", "weighings mine", "weighings random"]
    assert made(copied, *TABLES) == sorted(2 * kinds)
    for name in ("fits", "evidence"):
        table = copied.table(f"datasets/d/{name}.csv")
        (failed,) = table.query("status == 'failed'").itertuples()
        assert (len(table), failed.participant, failed.model) == (16, "p7", "mine")
        assert "mine.py at line 14: IndexError" in failed.reason
        assert f"`mine` failed for 1 of the people: see `reason` in {name}.csv" in copied.console
    assert copied.table("datasets/d/latents.csv").query("model == 'mine'")["trial"].size == 7 * 30


def test_an_edit_refits_only_that_model_and_one_that_fails_for_all_is_refused(copied):
    copied.edit("lab/mine.py", "softmax(4 * values)", "softmax(4 * values) / 2")
    before = stored(copied)
    said = copied.refusal(TABLES[0])
    assert "sums to 0.5, not 1" in said and "It failed for 6 of 6 people" in said
    assert [it.parent.name for it, _ in stored(copied).items() - before.items()] == ["mine"] * 6
    copied.edit("lab/mine.py", " / 2", "")
    assert not made(copied, TABLES[0])


def test_a_batch_goes_on_past_a_fault_and_keeps_the_rest(tmp_path):
    def make(inputs, path):
        if path.stem == "a":
            raise InputError("bad")
        path.write_text("[]")

    with pytest.raises(InputError, match="bad"):
        complete(Job([tmp_path / "index.json"], [tmp_path / "batch.json"]), ["a", "b"], make)
    assert [it.name for it in tmp_path.iterdir()] == ["b.json"]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MODEL)
    Path("plain.py").write_text(GUESSING)
    bandit(2).to_csv("trials.csv", index=False)
    return Project(tmp_path)


@pytest.mark.parametrize(
    ("model", "people", "fewest", "most"),
    [
        ("delta", 400, 1, 4),
        ("mine.py", 400, 1, 4),
        ("delta", 4000, 8, 16),
        ("plain.py", 40, 40, 40),
    ],
)
def test_jobs_grow_with_the_work_unless_a_model_may_be_slow(here, model, people, fewest, most):
    names = [np.random.default_rng(i).bytes(8).hex() for i in range(people)]
    INDEX.write(here.result("datasets/d/people/data/index.json"), Index(names, [], size=(90, 1)))
    rules = Run({"datasets": {"d": DATA | {"models": [model], "evidence": {}}}}).studies["datasets"]
    assert fewest <= len(rules.rules.evidence.jobs.outputs("d")) <= most


def test_a_path_serves_wherever_a_model_is_named():
    keys = {
        "models": ["a.py"],
        "ranges": {"a": {"rate": 0.5}},
        "simulate": {"participants": 2, "models": {"x/b.py": 1}},
        "power": {"models": ["c.py", "./a.py"]},
        "impostors": {"rivals": ["d.py"]},
    }
    config = load_config({"datasets": {"d": DATA | keys}})
    assert {name: Path(it.file).name for name, it in config.all_models().items()} == {
        name: f"{name}.py" for name in "abcd"
    }
    assert config.datasets["d"].generators == {"b": 1}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"models": ["delta.py"]}, "would have the name of the built-in `delta`"),
        ({"models": ["a/m.py", "b/m.py"]}, "lists m twice"),
        ({"simulate": {"participants": 2, "models": ["a/m.py", "b/m.py"]}}, "lists m twice"),
        ({"models": ["m.py"], "power": {"models": ["b/M.py"]}}, "would have the name of b/M.py"),
        ({"models": ["x/own.py"]}, "would have the name of other.py"),
        ({"models": ["my model.py"]}, "'my model.py' is no model"),
        ({"models": ["models/mine"]}, "the path of a .py file"),
        ({"models": ["absent.py"]}, "there is no file absent.py"),
    ],
)
def test_a_clash_a_bad_stem_and_a_missing_file_are_refused(here, keys, said):
    with pytest.raises(InputError, match=said):
        Run({"datasets": {"d": DATA | keys}, "custom_models": {"own": "other.py"}})


def test_a_model_that_imports_its_steps_is_given_rewards(here):
    Path("mine.py").write_text("from relatum.modelling.models.built_in.delta import *")
    entry = registry({"mine": CustomModel(file="mine.py")})["mine"]
    assert entry.in_steps
    assert entry.reads() == (["rewards", "option_order", "reward_range"], ["rewards"])


def test_check_names_the_default_models_and_the_line_of_a_slip(here, capsys):
    here.configure(datasets={"d": {"trials": "trials.csv", "unanswered": "wrong"}})
    cli.check(cli.CONFIG)
    assert "Models: random, win_stay, delta, delta_two_rates\n" in capsys.readouterr().out
    here.edit("config.yaml", "wrong", "wrong\n    models: [mine.py]")
    here.edit("mine.py", "4 * values", "p.beta * values")
    with pytest.raises(InputError, match="a run would stop"):
        cli.check(cli.CONFIG)
    assert "mine.py at line 11: AttributeError" in capsys.readouterr().out

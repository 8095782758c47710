"""Models, simulation and their checks on tasks with rewards, resets, or no items or answers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from relatum.core.errors import InputError
from relatum.core.job import Job, perform
from relatum.core.tables import read_table
from relatum.modelling.estimation.evidence import estimate_evidence
from relatum.modelling.estimation.fitting import fit
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.impostors.findings import accuracy_by_block
from relatum.modelling.impostors.matching import impostors
from relatum.modelling.impostors.records import CONDITIONS
from relatum.modelling.models.leakage_check import refuse_peeking
from relatum.modelling.models.model import Model
from relatum.modelling.person import PEOPLE
from relatum.modelling.selection.verdicts import left_undone
from relatum.modelling.simulation.people import recovery_cohort, simulate
from relatum.pipeline.config import load_config
from relatum.pipeline.datasets.rules import DatasetRules
from support import ROOT

FOLDER = Path("results/datasets/d")
DELTA = (ROOT / "docs/examples/with_predict.py").read_text()
FLAT = "np.full((task.n_trials, task.n_options), 1 / task.n_options)"
SHOWN = {"columns": {"feedback": "target"}}
ODDS = {"columns": {"reward_probabilities": ["p_left", "p_right"]}}


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bandit(people=4, trials=60, block=20):
    """Guessers at two arms that pay with chances of 0.8 and 0.2, which swap in every block."""
    rng, trial = np.random.default_rng(0), np.tile(np.arange(trials), people)
    who, left = np.repeat(np.arange(people), trials), np.where(trial // block % 2, 0.2, 0.8)
    is_left = rng.random(len(trial)) < 0.5
    return pd.DataFrame(
        {
            "participant": [f"p{each}" for each in who],
            "group": np.where(who % 2, "patient", "control"),
            "block": trial // block + 1,
            "response": np.where(is_left, "left", "right"),
            "reward": (rng.random(len(trial)) < np.where(is_left, left, 1 - left)).astype(int),
            "p_left": left,
            "p_right": (1 - left).round(1),
            "delay": rng.integers(1, 9, len(trial)),
            "rt": rng.integers(300, 900, len(trial)),
        }
    )


def keys_task(people=2):
    """Three items and three keys, whose pairing is new in each of two blocks. A right key pays."""
    rng, rows = np.random.default_rng(0), []
    for who, block in np.ndindex(people, 2):
        keys = rng.permutation(list("abc"))
        for item in np.tile(range(3), 6):
            response = keys[item] if rng.random() < 0.6 else rng.choice(keys)
            rows.append((f"p{who}", block + 1, item, keys[item], response))
    table = pd.DataFrame(rows, columns=["participant", "block", "item", "target", "response"])
    return table.assign(reward=np.where(table["target"] == table["response"], 5, -1))


def model_source(result, head=""):
    return (
        f"import numpy as np\nPARAMETERS = {{}}\n{head}\ndef predict(task, p, rng): return {result}"
    )


class Study:
    """A top-level data set, whose jobs run in this process."""

    def __init__(self, table, sources=None, **keys):
        table.to_csv("trials.csv", index=False)
        sources = {"delta": DELTA} | (sources or {})
        for name, source in sources.items():
            Path(f"{name}.py").write_text(source)
        own = {name: f"{name}.py" for name in sources}
        config = {"custom_models": own, "datasets": {"d": {"trials": "trials.csv"} | keys}}
        self.rules = DatasetRules(load_config(config))
        read = ["trials.csv", "about.json"]
        if "simulate" in keys:
            self._simulate([f"template/{each}" for each in read])
        else:
            self.run(self.rules.sources.read_trials("d"), [], read)
        self.run(self.rules.fits.list_participants("d"), read, ["people/data"])
        self.index = self.rules.context.index("d")

    def _simulate(self, read):
        simulation = self.rules.simulation
        self.run(self.rules.sources.read_trials("d"), [], read)
        self.run(simulation.list_templates("d"), read, ["template/templates.json"])
        for part in simulation.cohort_parts("d"):
            job = simulation.simulate_people("d", part.parent.name, part.stem)
            perform(job, Job(simulation.cohort_templates("d"), [part]))
        names = "trials.csv", "about.json", "reading.txt", "generating_parameters.csv"
        inputs = simulation.cohort_inputs("d", lambda *_, **__: None)
        perform(simulation.assemble_cohort("d"), Job(inputs, [FOLDER / it for it in names]))

    def run(self, job, inputs, outputs):
        perform(job, Job(*([FOLDER / it for it in each] for each in (inputs, outputs))))

    def screen(self):
        tables = ["participants.csv", "scores.csv", "cell_scores.csv", "exclusions.csv"]
        job = self.rules.step("behaviour.exclusions", "screening")("d")
        self.run(job, ["trials.csv", "about.json"], tables)
        return ["trials.csv", "about.json", *tables]

    def model(self, name):
        return Model(self.rules.models.spec("d", name))

    def people(self, model, *more):
        names = self.index.in_view([*self.rules.models.reads(model)[0], *more])
        return [PEOPLE.read(FOLDER / f"people/data/{name}.json")[0] for name in names]

    def fits(self):
        return set(self.rules.fits.jobs.files("d"))


def plain_nll(rate, beta, rows):
    """The delta rule, written out for one table of trials."""
    values, total = {}, 0.0
    options = sorted(rows["response"].unique())
    for row in rows.to_dict("records"):
        own = values.setdefault(row.get("item"), dict.fromkeys(options, 0.5))
        choice = row["response"]
        total += special.logsumexp([beta * each for each in own.values()]) - beta * own[choice]
        own[choice] += rate * (row["reward"] - own[choice])
    return total


def test_the_delta_rule_is_recovered_and_has_a_plain_likelihoods_best_fit():
    true = {"rate": 0.3, "beta": 6.9}
    simulated = {"participants": 6, "parameters": {"delta": true}}
    study = Study(bandit(2, 240, 40), simulate=simulated, models=["delta", "random"], **ODDS)
    table = read_table(FOLDER / "trials.csv").rename(columns={"response_x": "response"})
    assert table["simulated"].all() and "rt" not in table
    chance = [json.loads(a)[b] for a, b in table[["reward_probabilities", "response"]].to_numpy()]
    paid = table["reward"].groupby(np.array(chance)).mean()
    assert paid.to_dict() == pytest.approx({0.2: 0.2, 0.8: 0.8}, abs=0.06)
    model, people = study.model("delta"), study.people("delta")
    fits = [fit(model, each, 0, 1, 0) for each in people]
    rows = table.loc[table["participant"] == people[0].participant, ["response", "reward"]]
    best = optimize.minimize(lambda at: plain_nll(*at, rows), [0.5, 3], bounds=[(0, 1), (0, 20)])
    assert fits[0].nll == pytest.approx(best.fun, abs=1e-3)
    assert list(fits[0].parameters.values()) == pytest.approx(best.x, rel=0.01)
    for name, value in true.items():  # within the 99% interval of the six people's mean
        assert stats.ttest_1samp([each.parameters[name] for each in fits], value).pvalue > 0.01


@pytest.mark.parametrize("table", [keys_task(), bandit(2)], ids=["items", "no items"])
def test_a_model_starts_afresh_at_a_reset(table):
    study, values = Study(table, reset="block", models=["delta"]), {"rate": 0.4, "beta": 0.7}
    found = Likelihood(study.model("delta"), study.people("delta")[0]).run(values, None).nll
    blocks = table[table["participant"] == "p0"].groupby("block")
    assert found == pytest.approx(sum(plain_nll(0.4, 0.7, rows) for _, rows in blocks))


def test_built_in_models_start_afresh_and_one_that_reads_resets_gets_all_trials():
    whole = model_source(f"{FLAT} + 0 * task.resets[[18], None]")
    study = Study(
        keys_task(), {"whole": whole}, **SHOWN, reset="block", models=["exemplar", "whole"]
    )
    task = study.people("whole")[0].task
    assert (np.flatnonzero(task.resets).tolist(), task.n_items) == ([0, 18], 6)
    assert study.model("whole").predict(task, {}, None).shape == (36, 3)
    values = {"decay": 0.01, "sensitivity": 0.5, "spread": 0.1, "background": 1}
    found = study.model("exemplar").predict(task, values, None)
    assert (np.ptp(found, axis=1) < 1e-12).nonzero()[0].tolist() == [0, 18]


def test_a_model_reads_factors_covariates_and_its_columns():
    source = model_source(f"task.factors and task.columns and {FLAT}", 'COLUMNS = ["Delay"]')
    table = bandit().assign(anxiety=lambda it: it["participant"].str[1].astype(int) / 2)
    study = Study(table, {"mine": source}, models=["mine"], between="group", covariates="anxiety")
    task = study.people("mine")[1].task
    assert task.columns["Delay"].tolist() == table["delay"][60:120].tolist()
    assert {name: each[-1] for name, each in task.factors.items()} == {
        "group": "patient",
        "block": 3,
        "anxiety": 0.5,
    }


@pytest.mark.parametrize(
    ("column", "refitted"),
    [("delay", ["delayed"]), ("rt", ["timed"]), ("reward", ["delta"]), ("p_left", [])],
)
def test_a_fit_depends_only_on_what_its_model_reads(column, refitted):
    sources = {
        "delayed": model_source(f"task.columns and {FLAT}", 'COLUMNS = ["delay"]'),
        "timed": model_source(f"{FLAT} + 0 * task.rt[:, None]"),
    }
    table, keys = bandit(), {"models": ["random", "delta", *sources]} | ODDS
    alone = Study(table, models=["random", "delta"]).fits()
    before = Study(table, sources, **keys).fits()
    table.loc[0, column] = abs(1 - table.loc[0, column])
    after = Study(table, sources, **keys).fits()
    assert alone < before
    assert [path.parent.name for path in after - before] == refitted


@pytest.mark.parametrize("header", ["Reward", "response", "rt"])
def test_columns_cannot_list_what_follows_from_the_choice(header):
    source = model_source(f"task.columns and {FLAT}", f'COLUMNS = ["{header}"]')
    with pytest.raises(InputError, match=f"lists {header} in COLUMNS, which follows from"):
        Study(bandit(), {"mine": source}, models=["mine"])


def test_a_reward_cannot_give_the_choice_away():
    cheat = model_source(f"{FLAT} + 0.4 * (task.rewards[:, None] - 0.5) * [1, -1]")
    study = Study(bandit(), {"cheat": cheat}, models=["cheat", "delta"])
    task = study.people("cheat")[0].task
    refuse_peeking(study.model("delta"), task, {"rate": 0.3, "beta": 3})
    with pytest.raises(InputError, match="peeks: its prediction for trial 1 depends on the reward"):
        refuse_peeking(study.model("cheat"), task, {})


def test_a_model_is_not_fitted_where_it_has_nothing_to_learn_from():
    study = Study(keys_task(), reset="block")
    assert {it.parent.name for it in study.fits()} == {
        "random",
        "win_stay",
        "delta",
        "delta_two_rates",
    }
    assert not list(left_undone(study.rules.fits.fitted("d"), study.index.lacks))
    unshown = keys_task().drop(columns="reward").assign(shown="none")
    study = Study(unshown, columns={"feedback": "shown"}, reset="block")
    assert {path.parent.name for path in study.fits()} == {"random"}
    said = left_undone(study.rules.fits.fitted("d"), study.index.lacks)
    assert {it.subject: it.detail for it in said} == dict.fromkeys(
        ("memory", "exemplar"), "It is left out, since the right answer is never shown."
    )
    with pytest.raises(InputError, match="`memory` learns from the right answer"):
        Study(keys_task(), reset="block", models=["memory"])
    with pytest.raises(InputError, match="`delta` learns from rewards"):
        Study(keys_task().drop(columns="reward"), reset="block", models=["delta"])


def test_someone_who_never_left_one_arm_is_fitted_among_both():
    table = bandit()
    table.loc[table["participant"] == "p0", "response"] = "right"
    person = Study(table, models=["delta"]).people("delta")[0]
    assert (person.participant, person.task.n_options, set(person.choices)) == ("p0", 2, {1})


def test_features_are_scaled_over_the_data_set():
    def seeing(**spans):
        table = keys_task(len(spans)).query("block == 1").drop(columns="reward")
        table["feature_1"] = table["item"] * table["participant"].map(spans) / 2
        return Study(table, models=["exemplar"])

    study = seeing(p0=10, p1=2)
    wide, narrow = study.people("exemplar")
    assert narrow.task.features.ravel().tolist() == [0, 0.1, 0.2]
    assert (wide.task.features.max(), wide.feature_range) == (1, None)
    before = study.fits()
    assert before < seeing(p0=10, p1=2, p2=5).fits()


def test_a_new_choices_reward_follows_from_being_right_where_the_file_shows_that():
    study = Study(keys_task(), reset="block", models=["delta"])
    person = simulate(study.model("delta"), study.people("delta", "outcomes")[0], {}, 0)
    assert person.rewards == np.where(person.right == person.choices, 5, -1).tolist()


def test_without_other_options_rewards_nobody_is_simulated():
    study = Study(bandit(), models=["delta", "random"])
    model, people = study.model("delta"), study.people("delta", "outcomes")
    for generator in (model, study.model("random")):
        with pytest.raises(InputError, match="a simulated choice has no reward"):
            recovery_cohort(generator, people, 2, {}, 0)
    found = estimate_evidence(model, people[0], 0, 64)
    assert np.isfinite(found.estimate.value) and not found.predicted
    said = left_undone(study.rules.fits.fitted("d"), study.index.lacks)
    assert [it.check for it in said if it.verdict == "cannot be made"] == [
        "predictive",
        "simulation",
    ]


def test_the_predictive_check_of_a_task_with_no_right_answer_is_of_reward():
    study = Study(bandit(), models=["random"], **ODDS)
    found = estimate_evidence(study.model("random"), study.people("random", "outcomes")[0], 0, 16)
    np.testing.assert_allclose([it.reward for it in found.predicted], [(0.5, 0.25 / 20)] * 3, 1e-5)


def test_impostors_of_a_bandit_choose_the_better_arm_as_often_as_its_people():
    simulated = {"participants": 20, "parameters": {"delta": {"rate": 0.4, "beta": 4}}}
    study = Study(bandit(2, 30, 15), simulate=simulated, models=["delta"], **ODDS)
    outputs = [f"impostors/{each}.json" for each in ("conditions", "index", "about")]
    study.run(study.rules.impostors.describe_cohort("d"), study.screen(), outputs)
    (condition,) = CONDITIONS.read(FOLDER / outputs[0])
    table = read_table(FOLDER / "trials.csv")
    is_best = (table["response_x"] == "left") == (table["block"] == 1)
    assert condition.accuracy == pytest.approx(is_best.groupby(table["block"]).mean().tolist())
    people = impostors(study.model("delta"), [condition], {}, 0)
    found = np.array([accuracy_by_block(each) for each in people])
    assert (stats.ttest_1samp(found, condition.accuracy).pvalue > 0.01).all()


def power_of(**keys):
    power = {"sample_sizes": [12], "replicates": 40} | keys
    table = keys_task(4).assign(
        group=lambda it: it["participant"].isin(["p0", "p1"]).map("ab".__getitem__)
    )
    study = Study(table, reset="block", between="group", models=["memory"], power=power, **SHOWN)
    simulation = study.rules.simulation
    study.run(simulation.describe_design("d"), study.screen(), ["power/design.json"])
    (batch,), design = simulation.power_batches("d"), simulation.power_templates("d")
    perform(simulation.simulate_power("d", "memory", *batch.stem.split("_")), Job(design, [batch]))
    outputs = [FOLDER / "power/power.csv", FOLDER / "power/verdicts.csv"]
    perform(simulation.estimate_power("d"), Job([batch, *design], outputs))
    return read_table(outputs[0]).set_index("test")["significant"], read_table(outputs[1])


def test_power_is_the_level_for_no_effect_and_high_where_levels_have_other_parameters():
    hits, verdicts = power_of()
    effects = ("block", "group", "group × block")
    assert set(hits.index) == {
        f"{a} effect on {b}" for a in effects for b in ("accuracy", "reward")
    }
    assert all(stats.binomtest(each, 40, 0.05).pvalue > 0.001 for each in hits)
    assert verdicts["detail"].str.contains("same parameters").sum() == 4
    hits, verdicts = power_of(by_level={"group": {"b": {"memory": {"rate": [0, 0.02]}}}})
    assert hits["group effect on accuracy"] >= 36
    assert not verdicts["detail"].str.contains("same parameters").any()
    with pytest.raises(InputError, match="`by_level` names c, and group has a"):
        power_of(by_level={"group": {"c": {}}})

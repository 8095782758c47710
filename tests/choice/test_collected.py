"""From a task's records to its trial table, and from one config to a report."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from choosing import example, records, take_part, with_task
from collecting import start
from reading_the_page import holds_together
from relatum.choice.config import ChoiceDataset
from relatum.collect.records import RECORD
from relatum.collect.tables import read_collected
from relatum.collect.wording import wording
from relatum.core.errors import InputError
from relatum.core.tables import read_table
from relatum.data.description import describe_trials, write_trials
from relatum.data.info import INFO
from relatum.modelling.people import LearningTrials
from relatum.modelling.simulation.power import p_values
from relatum.modelling.simulation.records import Template, Templates

EVERY_KIND = """block,kind,item,options,target,rewards,feedback,Set Size
warm-up,practice,p,a|b,a,,,
look,study,NA,,None,,,2
learn,choice,NA,None|0.50|<b>,None,,,2
learn,choice,007,None|0.50|<b>,<b>,,verdict,2
learn,choice,=1+1,0.50|<b>,,3|-1,,4
learn,choice,late,0.50|<b>,,3|-1,,4
last,test,007,None|0.50|<b>,<b>,,,4
,generalise,new,A|a,a,,,
"""
CHOSEN = ["a", None, "0.50", "<b>", "0.50", None, "None", "A"]


def read(dataset, folder):
    protocol = dataset.protocol(0)
    reading = protocol.reading(dataset.reading())
    return read_collected("t", folder, protocol, reading, list(dataset.collect.questions))


def cells(column):
    return [None if pd.isna(it) else it for it in column]


def test_every_kind_of_trial_reaches_the_models_as_it_was(tmp_path):
    dataset = with_task(tmp_path, EVERY_KIND, shuffle=False, deadline=900, curves=["set_size"])
    take_part(dataset, tmp_path / "data", lambda trial, _: CHOSEN[trial - 1])
    tables, account = read(dataset, tmp_path / "data")
    write_trials(tmp_path, tables["trials"], dataset.reading(), account)
    about = INFO.read(tmp_path / "about.json")
    trials = read_table(tmp_path / "trials.csv", about.text_columns)
    expected = {
        "item": ["NA", "NA", "007", "=1+1", "late", "007", "new"],
        "kind": ["observe", *["choice"] * 5, "generalise"],
        "block": [1, 1, 1, 1, 1, 2, None],
        "target_x": ["None", "None", "<b>", None, None, "<b>", "a"],
        "response_x": CHOSEN[1:],
        "feedback_x": ["None", "None", *[None] * 5],
        "reward": [None, None, 1, 3, None, None, None],
        "set_size": [2, 2, 2, 4, 4, 4, None],
    }
    assert {name: cells(trials[name]) for name in expected} == expected
    assert about.block_names == ["learn", "last"] and not about.has_positions

    (person,) = LearningTrials(trials).fittable()  # whose options are 0.50, <b> and None
    assert (person.choices, person.feedback) == ([-1, 0, 1, 0, -1, 2], [2, 2, -1, -1, -1, -1])
    assert person.outcomes[2:5] == [[0, 1, 0], [3, -1, None], [3, -1, None]]


def test_records_that_the_list_cannot_have_given_are_turned_away(tmp_path):
    protocol = with_task(tmp_path, "options,rewards\na|b,1|0\nc|d,1|0", shuffle=False).protocol(0)
    first, _ = records(protocol, start(protocol, 0), lambda _, options: options[1])
    assert protocol.fits(0, RECORD.validate_python(first))
    missed = {"response": None, "reward": None}
    for change in ({"reward": 1}, {"response": 2}, {"others": [1, 0]}, {"item": 1}, missed):
        assert not protocol.fits(0, RECORD.validate_python(first | change)), change


def test_an_edit_after_people_have_come_never_scores_them_anew(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, folder = (
        "item,options,target,g\nx,a|b,a,u\ny,a|b,b,u\nz,b|a,a,v\nw,a|b,b,v",
        Path("data"),
    )
    dataset = with_task(tmp_path, table, conditions=["g"])
    take_part(dataset, folder, lambda *_: "a", people=(0, 1))
    before = read(dataset, folder)[0]["trials"]
    for old, new in (("x,a|b,a", "x,a|b,b"), ("x,a|b", "x,b|a"), ("w,", "W,"), (",u", ",t")):
        with pytest.raises(
            InputError, match=r"its table, a picture or `feedback` was edited"
        ) as refusal:
            read(with_task(tmp_path, table.replace(old, new), conditions=["g"]), folder)
    assert "-,choice,x,a|b,a,,,answer,,1,u" in str(refusal.value)
    with pytest.raises(InputError, match="`deadline` was None, and is now 500"):
        read(with_task(tmp_path, table, conditions=["g"], deadline=500), folder)

    taken = Path("logs/t_task_as_taken.csv").read_text()
    restored = read(with_task(tmp_path, taken, conditions=["g"]), folder)[0]["trials"]
    pd.testing.assert_frame_equal(restored, before)
    more = "\n".join(f"{it},{it[0]}{it[0]}" for it in table.splitlines())
    added = read(with_task(tmp_path, more, conditions=["g"]), folder)[0]["trials"]
    assert list(added.pop("ii")) == list(before["item"] * 2)
    pd.testing.assert_frame_equal(added, before)


def test_answers_are_kept_apart_unless_the_config_names_them(tmp_path):
    questions = {"sleep": {"text": "Hours?", "range": [0, 24]}, "why": "Why?"}
    dataset = with_task(tmp_path, "options\na|b", questions=questions, covariates=["Sleep"])
    said = {"sleep": "7.5", "why": "=HYPERLINK(1)"}
    take_part(
        dataset, tmp_path / "data", lambda *_: "a", (0, 1), answers=lambda it: (it and said) or {}
    )
    tables, account = read(dataset, tmp_path / "data")
    assert cells(tables["trials"]["Sleep"]) == [None, 7.5] and "why" not in tables["trials"]
    assert list(tables["answers"]["answer"]) == ["7.5", "'=HYPERLINK(1)"]
    assert not describe_trials(tables["trials"], dataset.reading(), account).has_targets


def test_power_tests_rewards_in_the_blocks_that_have_them():
    design = Templates([Template(None, [], [])], [], [], {"block": 3}, ["reward"])
    paid = np.random.default_rng(0).normal([0, 0.5, np.nan], 1, (12, 3))
    expected = ttest_rel(paid[:, 0], paid[:, 1]).pvalue
    found = p_values(design, 3, {"reward": paid.tolist()}, 12)
    assert found == {"block effect on reward": pytest.approx(expected)}


def test_a_deadline_of_one_second_has_no_plural(tmp_path):
    dataset = with_task(tmp_path, "options,target\na|b,a", deadline=1000)
    assert ">1 second<" in wording(dataset.collect, dataset.protocol(0))["instructions"][-1]


@pytest.mark.long
@pytest.mark.slow
def test_one_config_from_power_to_people(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    keys = example("bandit", project.folder) | {"models": ["win_stay"], "mixed_models": {}}
    keys["power"] = {"sample_sizes": [8], "replicates": 4}
    keys["simulate"] = {"participants": 2}
    here = "results/datasets/bandit"
    project.configure(datasets={"bandit": keys}).run(
        f"{here}/power/power.csv", f"{here}/trials.csv"
    )
    power = project.table("datasets/bandit/power/power.csv")
    assert set(power["test"]) == {"block effect on accuracy", "block effect on reward"}
    trials = project.table("datasets/bandit/trials.csv")
    assert trials["simulated"].all() and len(trials) == 2 * 60

    dataset, folder = ChoiceDataset(**keys), project.folder / "collected/bandit"
    take_part(dataset, folder, lambda trial, _: None if trial == 5 else "●▲"[trial > 35], (0, 1))
    take_part(dataset, folder, lambda *_: "●", (2,), count=50)
    jobs = project.run()
    assert "simulate_power" not in jobs and "assemble_cohort" not in jobs
    people = project.table("datasets/bandit/participants.csv")
    assert list(people["status"]) == ["kept", "kept", "incomplete"] and "simulated" not in people
    assert list(people["mean_accuracy"][:2]) == pytest.approx([54 / 60] * 2)
    trials = project.table("datasets/bandit/trials.csv")
    assert json.loads(trials["reward_probabilities"][59]) == {"●": 0.2, "▲": 0.8}
    assert len(project.table("datasets/bandit/fits.csv")) == 3
    page = project.result("report.html").read_text()
    assert "2 finished" in page and "with the keys F and J" in page and "would it take" in page
    holds_together(page)
    assert not project.result("datasets/bandit/generating_parameters.csv").exists()

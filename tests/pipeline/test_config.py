"""A wrong config stops a run at once, with one message that names the cause."""

import pytest
import torch
import yaml

from relatum.core.errors import InputError
from relatum.data.parsing.limits import MOST_BYTES
from relatum.pipeline.config import load_config
from relatum.pipeline.run import Run
from support import ROOT, TINY_EXPERIMENT


def experiment(**changes):
    return {"adaptation": {"experiments": {"mine": TINY_EXPERIMENT | changes}}}


def data(**settings):
    return {"alignment": {"datasets": {"mine": settings}}}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (
            experiment(netwroks=3),
            "mine.netwroks: there is no such key here. Did you mean `networks`",
        ),
        (experiment(grid={"alpha": [0.5, 1.5]}), "grid.alpha has 1.5"),
        (data(trials="absent.csv"), "mine.trials: there is no file absent.csv"),
    ],
)
def test_no_job_starts(project, config, cause):
    assert project.configure(**config).refusal().count(cause) == 1
    assert not project.result("").exists()


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (experiment(schedule=[0.5, -1.5], grid={}), "-1.5 does not"),
        (experiment(schedule=["beta"]), "names `beta`"),
        (experiment(grid={"alpha": [0.2], "rate": [1]}), "`rate` is not in the schedule"),
        (experiment(grid={"alpha": [0.2], "learning_rate": [-1]}), "grid.learning_rate has -1"),
        (experiment(features=["shape"]), "features"),
        (experiment(networks=10**9), "may have 500,000"),
        ({"adaptation": {"experiments": {"../up": TINY_EXPERIMENT}}}, "becomes a folder name"),
        ({"adaptation": {"run": ["other"]}}, "`run` names other"),
        ({"adaptation": {"device": "cuda"}}, "needs `engine: torch`"),
        (
            {"adaptation": experiment(networks=250_000)["adaptation"] | {"shard_size": 1}},
            "500,000 training jobs, and a run may have 50,000. Set `shard_size: 10`",
        ),
        (data(trials="a.csv", osf="95md4"), "give one source"),
        (data(fits="http://127.0.0.1/fits.csv"), "`sha256` must pin"),
        (data(trials="a.csv", models=["aligned"]), "models names aligned"),
        (data(simulate={"participants": 4}, replication=True), "cannot be a replication"),
    ],
)
def test_the_message_names_the_cause(config, cause):
    with pytest.raises(InputError, match=cause):
        load_config(config)


@pytest.mark.parametrize(
    ("settings", "rules"),
    [
        ({"trials": "a.csv"}, (None, 0, False)),
        ({"trials": "a.csv", "exclusions": {"entropy_fraction": 0.2}}, (None, 0.2, False)),
        ({"trials": "a.csv", "replication": True}, (90, 0.1, True)),
        ({"raw_logs": "logs"}, (90, 0.1, True)),
        ({"osf": "abcde", "replication": False}, (90, 0.1, True)),
        ({"collect": {"participants": 4}}, (90, 0.1, True)),
        ({"simulate": {"participants": 4}, "exclusions": {"age_from": None}}, (None, 0.1, True)),
    ],
)
def test_the_papers_exclusions_are_the_default_only_for_its_design(settings, rules):
    dataset = load_config(data(**settings)).alignment.datasets["mine"]
    as_a_job_gets_it = type(dataset).model_validate(dataset.model_dump(mode="json"))
    for found in (dataset.exclusions, as_a_job_gets_it.exclusions):
        assert (found.age_from, found.entropy_fraction, found.test_cell_sizes) == rules


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 10**6)
    with pytest.raises(InputError, match="the limit is 300 MB"):
        Run(data(trials=file.name))


def test_a_wrong_file_shows_on_the_console_before_any_fit(project):
    (project.folder / "t.csv").write_text("participant,item,target_x,response_x\nann,a,1,left\n")
    console = project.configure(**data(trials="t.csv")).refusal()
    assert "t.csv, row 2, column response_x, participant 'ann': 'left' is not a number" in console
    assert not project.result("alignment/mine/fits").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA GPU")
def test_asking_for_cuda_without_it_is_an_error(project):
    config = experiment(grid={"alpha": [0.5]})
    config["adaptation"] |= {"engine": "torch", "device": "cuda"}
    assert "torch finds no CUDA GPU" in project.configure(**config).refusal()


def test_a_configfile_stands_alone_and_takes_overrides(project):
    project.configure(**experiment())
    project.run("-n", "--config", "adaptation={shard_size: 1}")
    assert project.console.count("rule train_shard:") == 4
    assert "results/alignment" not in project.console
    assert "reversal" not in project.console


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/**/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_keep_the_papers_training_and_fitting(path):
    config = load_config(yaml.safe_load(path.read_text()))
    config.adaptation.experiments.pop("adam_slowed", None)  # which keeps Adam's own default rate
    config.alignment.datasets.pop("wider", None)  # whose ranges are its question
    entries = [*config.adaptation.experiments.values(), *config.all_datasets().values()]
    changed = {key for entry in entries for key in entry.model_fields_set}
    assert entries
    assert not changed & {"pairs", "steps", "batch_size", "learning_rate", "evaluations", "ranges"}

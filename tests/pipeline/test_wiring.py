"""The wiring as plain functions: which files a config asks for, and what its jobs are told."""

import copy
import json
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from relatum.core.errors import InputError
from relatum.core.job import Job, perform
from relatum.pipeline.adapters import from_wildcards, growing
from relatum.pipeline.datasets.chapters import extra_files
from relatum.pipeline.run import Run
from support import GUESSING, TINY_EXPERIMENT, TINY_FITS, few_people, with_one_answer_corrected

CONFIG = {
    "adaptation": {"shard_size": 2, "experiments": {"a": TINY_EXPERIMENT}},
    "alignment": {
        "custom_models": {"mine": {"file": "mine.py"}},
        "datasets": {
            "d": {"trials": "trials.csv", "between": [], "models": ["regression", "mine"]}
            | TINY_FITS
            | {"power": {"models": ["memory"], "replicates": 60}},
            "s": {"simulate": {"participants": 4, "models": ["memory"]}, "models": []}
            | {"power": {"models": ["memory"], "replicates": 2}},
        },
    },
}
A, D, S = "adaptation.experiments.a", "alignment.datasets.d", "alignment.datasets.s"
KINDS = {"networks": "shards"}
FOLDER = Path("results/alignment/d")


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(GUESSING)
    few_people(2).to_csv("trials.csv", index=False)


def run_with(changes=None):
    config = copy.deepcopy(CONFIG)
    for key, value in (changes or {}).items():
        *sections, last = key.split(".")
        section = config
        for name in sections:
            section = section[name]
        section[last] = value
    return Run(config)


def asked_for(changes=None, evidence=False):
    """Every stored result that a run needs, with its kind: the evidence, or all the others."""
    run = run_with(changes)
    study, read = run.studies["alignment"], [FOLDER / "trials.csv", FOLDER / "about.json"]
    perform(study.rules.sources.read_trials("d"), Job([], read))
    perform(study.rules.fits.list_participants("d"), Job(read, [FOLDER / "people/data"]))
    return {
        (
            file.parent.name if kind == "fits" or evidence else KINDS.get(kind, kind.split()[-1]),
            file,
        )
        for study in (run.studies["adaptation"], study)
        for kind, files in study.stored().items()
        for file in files
        if kind.endswith("evidence") == evidence
    }


at_first = cache(asked_for)  # every test starts from the same files


def first_shard(study):
    return study.search.shard_files("a", None)[0].stem


def new(before, after):
    return Counter(kind for kind, _ in after - before)


@pytest.mark.parametrize(
    ("key", "value", "made"),
    [
        (f"{A}.networks", 4, {"shards": 2}),
        (f"{A}.grid", {"alpha": [0.5, 0.2, 0.8]}, {"shards": 1}),
        (f"{A}.grid", {"alpha": [0.8]}, {}),
        (f"{A}.optimiser", "sgd", {}),
        (f"{A}.criterion", 0.9, {}),
        (f"{A}.weight_decay", 0.1, {"shards": 2}),
        (
            f"{A}.grid",
            {"alpha": [0.2, 0.8], "input_gain": [1, 2], "encoder": ["cnn"]},
            {"shards": 2},
        ),
        (f"{A}.grid", {"alpha": [0.2, 0.8], "encoder": ["cnn", "mlp"]}, {"shards": 2}),
        (f"{A}.steps", 4, {"shards": 2}),
        ("adaptation.engine", "torch", {"shards": 2}),
        ("alignment.engine", "torch", {"regression": 2}),
        (f"{D}.exclusions", {"age_from": 18}, {}),
        (f"{D}.sum_of_squares", 3, {}),
        (f"{D}.models", ["random", "mine", "regression"], {"random": 2}),
        (f"{D}.evaluations", 4, {"regression": 2, "mine": 2}),
        (f"{D}.ranges", {"regression": {"alpha": [0.5, 1]}}, {"regression": 2}),
        (f"{D}.power.replicates", 150, {"power": 2}),
        (f"{D}.power.level", 0.01, {}),
        (f"{S}.simulate.participants", 5, {"cohorts": 1}),
        (f"{S}.ranges", {"memory": {"rate": [0.2, 0.3]}}, {}),
        ("alignment.custom_models.mine.options", {"floor": 0}, {"mine": 2}),
        ("seed", 1, {"shards": 2, "regression": 2, "mine": 2, "cohorts": 1, "power": 3}),
    ],
)
def test_a_setting_asks_only_for_what_it_affects(key, value, made):
    assert new(at_first(), asked_for({key: value})) == made


@pytest.mark.parametrize("trials", [few_people(3), with_one_answer_corrected(few_people(2))])
def test_one_participant_added_or_corrected(trials):
    before = at_first()
    trials.to_csv("trials.csv", index=False)
    assert new(before, asked_for()) == {"regression": 1, "mine": 1}


@pytest.mark.parametrize(
    ("key", "value", "made"),
    [
        (f"{D}.evidence", {"draws": 512}, {"regression": 2, "mine": 2}),
        (f"{D}.ranges", {"regression": {"alpha": [0.1, 1, "log"]}}, {"regression": 2}),
        ("alignment.engine", "torch", {"regression": 2}),
        (f"{D}.evaluations", 4, {}),
    ],
)
def test_a_setting_weighs_only_what_it_affects(key, value, made):
    assert new(at_first(evidence=True), asked_for({key: value}, evidence=True)) == made


def test_a_generalisation_answer_is_part_of_the_evidence_and_of_no_fit():
    trials = few_people(2).assign(foil_x=np.nan, foil_y=np.nan)
    trials.loc[trials["kind"] == "generalise", ["foil_x", "foil_y"]] = [5, 3]
    trials.to_csv("trials.csv", index=False)
    fits, evidence = asked_for(), asked_for(evidence=True)
    trials.loc[trials.index[trials["kind"] == "generalise"][0], ["response_x", "response_y"]] = None
    trials.to_csv("trials.csv", index=False)
    assert not new(fits, asked_for())
    assert new(evidence, asked_for(evidence=True)) == {"regression": 1, "mine": 1}


@pytest.mark.parametrize(
    ("settings", "features", "models"),
    [
        ({}, True, "random memory exemplar"),
        ({}, False, "random memory"),
        ({"models": ["exemplar"]}, False, "exemplar"),
        ({"replication": True}, True, "classifier regression aligner random"),
    ],
)
def test_the_default_models_suit_the_task(settings, features, models):
    if not features:
        few_people(2).filter(regex="^(?!feature)").to_csv("trials.csv", index=False)
    changes = {D: {"trials": "trials.csv", "between": []} | settings}
    for evidence in (False, True):
        kinds = {kind for kind, _ in asked_for(changes, evidence)}
        assert kinds - {"shards", "cohorts", "power"} == set(models.split())


def test_recovery_among_the_extras_weighs_evidence_only_where_that_is_one_too():
    def has_evidence(files):
        return FOLDER / "recovery/evidence_verdicts.csv" in files

    assert has_evidence(run_with().studies["alignment"].extra("recovery"))
    for extras in (["recovery"], ["recovery", "evidence"]):
        files = run_with({f"{D}.extras": extras}).studies["alignment"].tables("d")
        assert has_evidence(files) == ("evidence" in extras)


@pytest.mark.parametrize(("line", "made"), [("# A comment.", {}), ("EDITED = True", {"mine": 2})])
def test_her_own_model_edited_and_renamed(line, made):
    before = at_first()
    Path("renamed.py").write_text(GUESSING + line)
    assert new(before, asked_for({"alignment.custom_models.mine.file": "renamed.py"})) == made


def test_a_job_that_was_planned_before_an_edit_is_refused():
    fitted = run_with().studies["alignment"].rules.fits.fitted("d")[1]
    shard, changed = first_shard(run_with().studies["adaptation"]), run_with({"seed": 1})
    with pytest.raises(InputError, match="does not belong to this config and code"):
        changed.studies["adaptation"].training.train_shard("a", shard)
    with pytest.raises(InputError, match="does not belong to this config and code"):
        changed.studies["alignment"].rules.fits.fit_model("d", "data", "mine", "0", fitted.recipe)


def test_a_job_that_ran_other_code_than_was_ordered_keeps_nothing():
    study = run_with().studies["adaptation"]
    order = study.training.generate_stimuli("a", first_shard(study))
    perform(order, job := Job([], [Path("stimuli.npy")]))
    assert job.outputs[0].exists()
    with pytest.raises(InputError, match="relatum's own code changed during the run"):
        perform(replace(order, code="other"), job)
    assert not job.outputs[0].exists()


def test_data_that_changed_since_the_plan_are_not_read():
    order = run_with().studies["alignment"].rules.sources.read_trials("d")
    few_people(3).to_csv("trials.csv", index=False)
    with pytest.raises(InputError, match="A file of data changed during the run"):
        perform(order, Job([], [FOLDER / "trials.csv", FOLDER / "about.json"]))


def test_only_networks_get_the_gpu_and_her_model_gets_her_environment():
    Path("mine.yaml").touch()
    on_gpu = {"alignment.engine": "torch", "alignment.device": "cuda"}
    run = run_with(on_gpu | {"alignment.custom_models.mine.conda": "mine.yaml"})
    models = run.studies["alignment"].rules.models
    assert {
        name: (Path(models.env(name)).stem, models.gpus(name))
        for name in ("aligner", "memory", "mine")
    } == {"aligner": ("cuda", 1), "memory": ("compiled", 0), "mine": ("mine", 0)}


def test_a_studys_own_page_needs_nothing_of_the_other():
    report = run_with().report
    parts = {name: report.reported_files(f"{name}/") for name in ("adaptation", "alignment")}
    for name, files in parts.items():
        assert {file.parts[1] for file in files} == {name}
    assert report.reported_files("") == parts["adaptation"] + parts["alignment"]


def test_an_extra_goes_to_the_data_sets_that_can_have_it():
    study = run_with().studies["alignment"]
    fitted = dict.fromkeys(("recovery", "evidence", "impostors"), "d")
    for extra, name in ({"stimuli": "s", "power": "s"} | fitted).items():
        assert {file.parts[2] for file in study.extra(extra)} == {name}
    with pytest.raises(InputError, match="`stimuli` needs a data set with a `simulate`"):
        extra_files(run_with({"alignment.run": ["d"]}).studies.values(), "stimuli")


def test_a_private_link_stays_out_of_the_report():
    run = run_with({"alignment.datasets.o": {"osf": "abcde", "view_only": "0123secret"}})
    assert "0123secret" not in str(run.studies["alignment"].rules.sources.fetch_osf("o", "abcde"))
    assert "0123secret" not in f"{run.report.write_report('')} {run.report.judge_claims('')}"


def test_an_address_with_a_token_and_a_completion_code_stay_out_of_commands():
    signed = {"fits": "https://me:0123secret@example.org/f?token=0123secret", "sha256": "0" * 64}
    collect = {"participants": 1, "completion_url": "https://example.org/?cc=0123secret"}
    run = run_with({"alignment.datasets.o": signed, "alignment.datasets.c": {"collect": collect}})
    study = run.studies["alignment"]
    orders = (
        study.rules.sources.download_fits("o", "0" * 64),
        study.collection.build_experiment("c"),
    )
    assert "0123secret" not in f"{orders} {run.report.write_report('')}"
    assert sum("0123secret" in each for each in study.variables().values()) == 2


def test_a_gpu_takes_the_evidence_and_leaves_the_fits_compiled():
    plain, study = (run_with(it).studies["alignment"] for it in ({}, {"alignment.device": "cuda"}))
    assert study.rules.fits.fitted("d") == plain.rules.fits.fitted("d")
    assert (study.rules.models.gpus("aligner"), study.rules.evidence.models.gpus("aligner")) == (
        0,
        1,
    )
    options = study.rules.evidence.models.spec("d", "aligner").options
    assert (options["engine"], options["device"]) == ("torch", "cuda")


def test_rules_get_functions_of_wildcards():
    study = run_with().studies["adaptation"]
    wildcards = SimpleNamespace(name="a", shard=first_shard(study))
    assert from_wildcards(study.search.shard_files, object())(wildcards) == list(
        map(str, study.search.shard_files("a", None))
    )
    assert json.loads(from_wildcards(study.training.train_shard)(wildcards))["settings"][
        "networks"
    ] == [
        0,
        2,
    ]
    assert [growing(study.training.memory)(wildcards, n) for n in (1, 2, 3)] == [600, 1200, 2400]
    with pytest.raises(SystemExit, match="relatum: the config runs nothing named b"):
        from_wildcards(study.search.shard_files, object())(SimpleNamespace(name="b"))

"""Whichever one file under results/ is deleted or cut short, the next run mends it."""

import random
import re

import pytest

from support import (
    TINY_EXPERIMENT,
    TINY_FITS,
    Project,
    copy_workflow,
    few_people,
    with_one_answer_corrected,
)

pytestmark = pytest.mark.long
DATA = TINY_FITS | {"simulate": {"participants": 2, "models": ["memory"]}, "models": ["memory"]}
KEPT = TINY_EXPERIMENT | {"grid": {"alpha": [0.5]}, "networks": 1, "keep_weights": True}
SMALL = {
    "adaptation": {"experiments": {"a": TINY_EXPERIMENT | {"networks": 1}, "kept": KEPT}},
    "alignment": {"datasets": {"d": DATA}},
}
TABLES = ["adaptation/a/networks.csv", "adaptation/kept/layers.csv", "alignment/d/fits.csv"]


def kind(path):
    """Its folder and ending. Only the files that rules single out have their name in it."""
    folder = re.sub("[0-9a-f]{16}[-_0-9]*", "*", str(path.parent))
    singled_out = ("index.json", "about.json", "conditions.json", "trials.csv")
    return folder, path.name if path.name in singled_out else path.suffix


def contents(project):
    files = (path for path in project.result("").rglob("[!.]*") if path.is_file())
    return {
        name: path.read_bytes() if path.suffix in (".csv", ".safetensors") else None
        for path in files
        if (name := path.relative_to(project.result(""))).parts[0] != "outdated"
    }


def is_spare(path):
    """A shard with weights may stand in for a plain one. Trained conditions need no trunk."""
    return path.parent.name == "shards" or path.match("branches/weights/*/shard.json")


def damage_in_turn(project, targets):
    project.run(*targets)
    whole, rng, kinds = contents(project), random.Random(0), {}
    for path in sorted(whole):
        kinds.setdefault(kind(path), []).append(path)
    for paths in kinds.values():
        fault = rng.choice(["deleted", "cut short"])
        path = project.result(rng.choice(paths))
        before = path.read_bytes()
        if fault == "deleted":
            path.unlink()
        else:
            path.write_bytes(before[: rng.randrange(len(before))])
        project.run(*targets)
        if is_spare(path) and not path.exists():
            path.write_bytes(before)
        assert contents(project) == whole, f"{path} was {fault}"
        assert ("not as it was written" in project.console) == (fault == "cut short"), path
    assert not project.run(*targets)
    return len(kinds)


@pytest.mark.slow
def test_each_kind_of_file_behind_the_main_tables(project):
    targets = [f"results/{name}" for name in TABLES]
    assert damage_in_turn(project.configure(**SMALL), targets) >= 12


@pytest.mark.slow
def test_a_cohort_goes_in_batches_and_keeps_each_persons_fit(tmp_path):
    """The fits must equal those of single jobs, for which a limit is raised here."""
    workflow = copy_workflow(tmp_path / "code")
    Project(workflow).edit("scripts/relatum/pipeline/datasets/cohorts.py", "FEW = 4", "FEW = 6")
    data = TINY_FITS | {"trials": "trials.csv", "between": [], "models": ["memory"]}
    data |= {"evidence": {"draws": 64}}
    tables = ["alignment/d/fits.csv", "alignment/d/evidence.csv"]
    targets = [f"results/{name}" for name in tables]
    batched, single = Project(tmp_path / "a", warm=True), Project(tmp_path / "b", workflow, True)
    for project, jobs in ((single, 6), (batched, 1)):
        few_people(6).to_csv(project.folder / "trials.csv", index=False)
        ran = project.configure(alignment={"datasets": {"d": data}}).run(*targets)
        assert (ran["fit_model"], ran["weigh_model"]) == (jobs, jobs)
        assert "6 of 6 people fitted, 6 of 6 people with evidence estimated." in project.console
    expected = [single.result(name).read_text() for name in tables]
    assert [batched.result(name).read_text() for name in tables] == expected
    assert not batched.run(*targets)

    def fits():
        found = batched.result("alignment/d/fits/data/memory").glob("*.json")
        return {it: it.stat().st_mtime_ns for it in found if not it.name.startswith("batch")}

    cut, deleted, *others = before = fits()
    cut.write_text("{")
    deleted.unlink()
    batched.run(*targets)
    assert [batched.result(name).read_text() for name in tables] == expected
    assert {it: fits()[it] for it in others} == {it: before[it] for it in others}

    before = fits()
    with_one_answer_corrected(few_people(6)).to_csv(batched.folder / "trials.csv", index=False)
    batched.run(targets[0])
    assert len(fits().items() - before.items()) == 1

"""What a changed config or data set leaves behind."""

import pytest

from relatum.core.errors import InputError
from relatum.pipeline.cleaning import clean
from support import GUESSING, TINY_EXPERIMENT, TINY_FITS, few_people

pytestmark = pytest.mark.long
BRANCHING = {"schedule": [0.5], "grid": {}, "conditions": {"x": [-0.5], "y": [-0.2]}, "networks": 1}
D = "results/alignment/d"


def configure(project, people, **keys):
    few_people(people).to_csv(project.folder / "trials.csv", index=False)
    data = {"trials": "trials.csv", "between": [], "models": ["memory", "random"]} | TINY_FITS
    study = {"datasets": {"d": data | {"evidence": {"draws": 64}} | keys}}
    return project.configure(alignment=study | {"custom_models": {"mine": "mine.py"}})


def tables(project, folder="alignment/d"):
    found = (it for it in project.result(folder).rglob("*") if it.suffix in (".csv", ".png"))
    return {str(each.relative_to(project.result(folder))) for each in found}


@pytest.mark.slow
def test_no_outdated_table_or_figure_stays_beside_the_new(project):
    project.write("mine.py", GUESSING)
    everything = [
        f"{D}/{it}" for it in ("selection.csv", "evidence.csv", "figures/best_models.png")
    ]
    configure(project, 3).run(*everything)
    project.write(f"{D}/my notes.csv", "mine")
    project.write(f"{D}/figures/mine.png", "mine")
    before, old_fits = tables(project), project.result("alignment/d/fits.csv").read_text()

    project.run(f"{D}/anova.csv")  # which asks for none of those, and changes nothing
    assert tables(project) > before and not project.result("outdated").exists()

    configure(project, 3, evidence={"draws": 32}).run(f"{D}/anova.csv")
    assert tables(project, "outdated/alignment/d") == {"evidence.csv", "posteriors.csv"}

    configure(project, 2, models=[]).run(f"{D}/participants.csv")
    assert "moved to results/outdated" in project.console
    assert tables(project) == {
        *("trials.csv", "participants.csv", "scores.csv", "cell_scores.csv", "exclusions.csv"),
        *("my notes.csv", "figures/mine.png"),
    }
    assert project.result("outdated/alignment/d/fits.csv").read_text() == old_fits

    configure(project, 3).run(f"{D}/fits.csv")
    project.write("mine.py", "PARAMETERS = {}\ndef predict(*_): raise ValueError")
    configure(project, 2, models=["mine"]).refusal(f"{D}/fits.csv")
    assert "fits.csv" not in tables(project)  # though the run failed


@pytest.mark.slow
def test_clean_lists_and_then_removes_only_what_no_config_uses(project, monkeypatch):
    def study(**changes):
        experiments = {"a": TINY_EXPERIMENT | changes, "b": TINY_EXPERIMENT | BRANCHING}
        data = {"trials": "trials.csv", "between": [], "models": ["memory"]} | TINY_FITS
        return {"adaptation": {"experiments": experiments}, "alignment": {"datasets": {"d": data}}}

    def stored():
        files = project.result("").rglob("*")
        return {it for it in files if {"shards", "weights", "fits"} & {*it.parts} and it.is_file()}

    monkeypatch.chdir(project.folder)
    targets = [f"{D}/fits.csv", *(f"results/adaptation/{it}/networks.csv" for it in "ab")]
    few_people(3).to_csv("trials.csv", index=False)
    project.configure(**study()).run(*targets)
    assert not project.run(*targets)  # which must leave it as sure of what is needed
    assert list(clean([], False))[1:] == ["Nothing else is stored."]

    (other := project.folder / "other.yaml").write_text(
        (project.folder / "config.yaml").read_text()
    )
    few_people(2).to_csv("trials.csv", index=False)
    project.configure(**study(grid={"alpha": [0.2]})).run(*targets)
    before = stored()
    assert [line.split("B  ")[1] for line in list(clean([other], False))[1:-1]] == [
        "1 fits in results/alignment/d"
    ]
    assert "1 shards in results/adaptation/a" in "".join(clean([], False))
    assert stored() == before

    project.write(".snakemake/locks/0.input.lock", "")
    with pytest.raises(InputError, match="a run is under way"):
        list(clean([], True))
    project.run("--unlock")
    assert "Removed" in list(clean([], True))[-1]
    assert len(before - stored()) == 2
    assert not project.run(*targets)


@pytest.mark.slow
def test_clean_keeps_what_only_a_run_would_show_to_be_needed(project, monkeypatch):
    def configure(trials, precision):
        search = {"search": {"precision": precision, "most_networks": 2}}
        data = {"trials": trials, "between": [], "models": ["random"]} | TINY_FITS
        experiments = {"a": TINY_EXPERIMENT | {"networks": 1}, "s": TINY_EXPERIMENT | search}
        return project.configure(
            adaptation={"experiments": experiments}, alignment={"datasets": {"d": data}}
        )

    monkeypatch.chdir(project.folder)
    few_people(2).to_csv("full.csv", index=False)
    few_people(1).to_csv("pilot.csv", index=False)
    configure("full.csv", 0.1).run(f"{D}/fits.csv", "results/adaptation/s/networks.csv")
    configure("pilot.csv", 0.1).run(f"{D}/fits.csv")
    project.run("results/adaptation/a/networks.csv", "--config", "seed=7")
    configure("full.csv", 0.05)
    _, kept, *others = clean([], False)
    assert "results/adaptation/s" in kept and D in kept
    assert "shards" not in "".join(others) and "fits in" not in "".join(others)


def test_a_table_that_she_edited_outlasts_later_runs(project):
    project.write("mine.py", GUESSING)
    configure(project, 2).run(target := f"{D}/participants.csv")
    project.edit(target, "kept", "kept, and my note")
    project.run(target)
    configure(project, 3).run(target)
    (copy,) = project.result("outdated").rglob("participants.csv")
    assert "my note" in copy.read_text()

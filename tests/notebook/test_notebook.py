"""The functions for a notebook, against the workflow's tables and on awkward input."""

import io
import os
import runpy
import subprocess
import sys
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient
from pandas.testing import assert_frame_equal

import relatum
from relatum import InputError, Parameter, softmax
from support import ROOT, Project

pytestmark = pytest.mark.long

KEYS = {
    "columns": {"response": "choice", "reward": "won", "reward_probabilities": ["p_b", "p_a"]},
    "options": ["b", "a"],
    "between": ["group"],
    "exclusions": {"participants": [3]},
    "simulated": True,
}
MINE = """
import numpy as np
from relatum import Parameter, softmax

PARAMETERS = {"rate": Parameter(0, 1), "beta": Parameter(0, 10)}
COLUMNS = ["stake"]

def start(p, n_items, n_options):
    return np.full(n_options, 0.5)

def choose(values, p, trial):
    return softmax(p.beta * trial.stake * values)

def learn(values, p, trial, outcome):
    values[outcome.choice] += p.rate * (outcome.reward - values[outcome.choice])
"""
NOISY = """
import numpy as np
from relatum import Parameter

PARAMETERS = {"lean": Parameter(0.2, 0.8)}

def predict(task, parameters, rng):
    first = parameters["lean"] + rng.uniform(-0.1, 0.1, task.n_trials)
    return np.column_stack([first, 1 - first])
"""
SIMULATED = {
    "participants": 5,
    "models": {"delta": 1, "mine.py": 2},
    "by_level": {"group": {"old": {"delta": {"beta": [2, 3]}}}},
}


class mine:
    PARAMETERS = {"rate": Parameter(0, 1), "beta": Parameter(0, 10)}  # noqa: RUF012
    COLUMNS = ("stake",)

    def start(p, n_items, n_options):
        return np.full(n_options, 0.5)

    def choose(values, p, trial):
        return softmax(p.beta * trial.stake * values)

    def learn(values, p, trial, outcome):
        values[outcome.choice] += p.rate * (outcome.reward - values[outcome.choice])


def bandit():
    """Six simulated people, who come to prefer the better of two arms. One misses a trial."""
    rng = np.random.default_rng(0)
    cells = pd.MultiIndex.from_product([range(1, 7), range(1, 41)], names=["participant", "trial"])
    frame = cells.to_frame(index=False).assign(p_a=0.8, p_b=0.2)
    is_a = rng.random(len(frame)) < 0.5 + frame["trial"] / 100
    frame = frame.assign(
        group=np.where(frame["participant"] % 2, "old", "young"),
        block=(frame["trial"] + 19) // 20,
        stake=rng.integers(1, 3, len(frame)),
        choice=np.where(is_a, "a", "b"),
        won=(rng.random(len(frame)) < np.where(is_a, 0.8, 0.2)).astype(float),
    )
    frame.loc[7, ["choice", "won"]] = np.nan
    return frame


def variant(name="odd", **changes):
    """The model `mine` under another name, uncompiled, with some of its parts replaced."""
    return type(name, (mine,), {"COMPILE": False} | changes)


@pytest.fixture(scope="module")
def data():
    return relatum.read(bandit(), **KEYS)


@pytest.fixture(scope="module")
def one():
    return relatum.read(
        bandit().query("participant == 2"), columns=KEYS["columns"], options=["b", "a"]
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("notebook"), warm=True)
    bandit().to_csv(project.folder / "trials.csv", index=False)
    project.write("mine.py", MINE)
    project.write("noisy.py", NOISY)
    keys = {"trials": "trials.csv", **KEYS}
    fitted = {"models": ["delta", "mine.py", "noisy.py"], "ranges": {"delta": {"beta": [0, 8]}}}
    fitted |= {"evidence": {"draws": 256}, "evaluations": 5}
    datasets = {"d": keys | fitted, "s": keys | {"simulate": SIMULATED, "exclusions": {}}}
    project.configure(seed=3, datasets=datasets)
    targets = ("d/anova.csv", "d/evidence/shares.csv", "s/trials.csv")
    project.run(*(f"results/datasets/{each}" for each in targets))
    return project


def assert_same(found, run, name):
    text = {"participant": "str"} if "participant" in found else {}
    expected = pd.read_csv(run.result(f"datasets/{name}.csv"), dtype=text)
    found = pd.read_csv(io.StringIO(found.to_csv(index=False)), dtype=text)
    assert len(expected)
    assert_frame_equal(found, expected, check_exact=True)


def test_every_table_is_the_workflows(run, monkeypatch):
    monkeypatch.chdir(run.folder)
    data = relatum.read(bandit(), **KEYS, evaluations=5)
    given = {"ranges": {"delta": {"beta": (0, 8)}}, "seed": 3}
    models = ["delta", run.folder / "mine.py", "noisy.py"]
    assert_same(relatum.anova(data), run, "d/anova")
    assert_same(relatum.fit(data, models, **given), run, "d/fits")
    result = relatum.compare(data, models, draws=256, **given)
    for name in ("evidence", "posteriors", "evidence/shares", "evidence/winners"):
        assert_same(getattr(result, name.rpartition("/")[2]), run, f"d/{name}")
    assert result.shares.groupby("condition")["n"].max().sum() == 5  # one is excluded
    expected = run.table("datasets/d/evidence/verdicts.csv")
    assert list(result.verdicts["verdict"]) == list(expected["verdict"])
    assert "among 5 simulated people" in repr(result)
    for name in ("model_shares", "posterior_predictive", "held_out", "prior_check"):
        assert result.plot(name).get_suptitle() == "Simulated participants"


def test_simulated_people_are_the_workflows(run, data, monkeypatch):
    monkeypatch.chdir(run.folder)
    found = relatum.simulate(data, **SIMULATED, seed=3)
    assert_same(found.trials, run, "s/trials")
    assert_same(found.generating_parameters, run, "s/generating_parameters")
    assert "People: 5 simulated" in repr(found)
    assert relatum.fit(found, "random")["simulated"].all()


def test_a_model_in_a_cell_is_the_same_as_in_a_file(run, data):
    expected = run.table("datasets/d/fits.csv").query("model == 'mine'")["nll"].tolist()
    names = SimpleNamespace(**runpy.run_path(run.folder / "mine.py"))
    for model in (mine, {"mine": names}):
        assert relatum.fit(data, model, seed=3)["nll"].tolist() == expected
    noisy = {"noisy": SimpleNamespace(**runpy.run_path(run.folder / "noisy.py"))}
    found = relatum.compare(data, [mine, noisy], draws=256, seed=3).evidence
    expected = run.table("datasets/d/evidence.csv").query("model != 'delta'")
    assert found["log_evidence"].tolist() == expected["log_evidence"].tolist()


LEANING = """
import numpy as np
PARAMETERS = {}
def start(p, n_items, n_options): return np.zeros(1)
def choose(state, p, trial): return np.array([lean(), 1 - lean()])
def learn(state, p, trial, outcome): pass
"""


def leaning_nll(data, lean):
    return -np.log(np.where(data.trials["response_x"] == "b", lean, 1 - lean)).sum()


def test_a_constant_that_another_cell_changes_takes_effect(one):
    exec(f"{LEANING}\ndef lean(): return LEAN", cell := {})
    model = {"leaning": SimpleNamespace(**cell)}
    for cell["LEAN"] in (0.7, 0.4):
        assert relatum.fit(one, model)["nll"][0] == pytest.approx(leaning_nll(one, cell["LEAN"]))


def test_a_compiled_model_may_be_renamed(one, tmp_path):
    for name in ("first", "second"):
        (file := tmp_path / f"{name}.py").write_text(f"{LEANING}\ndef lean(): return 0.3")
        assert relatum.fit(one, file)["nll"][0] == pytest.approx(leaning_nll(one, 0.3))
        del sys.modules[f"relatum_model_{name}"]  # as in a new process


def test_an_edit_to_a_file_beside_the_model_takes_effect(one, tmp_path):
    (tmp_path / "leaning.py").write_text(f"from lean_of import lean\nCOMPILE = False\n{LEANING}")
    for lean in (0.7, 0.4):
        (tmp_path / "lean_of.py").write_text(f"def lean(): return {lean}")
        found = relatum.fit(one, tmp_path / "leaning.py")["nll"][0]
        assert found == pytest.approx(leaning_nll(one, lean))


SCRIPT = f"""
import os, sys
import relatum
assert not {{"numpy", "pandas", "numba"}} & set(sys.modules)
import matplotlib
before = dict.copy(matplotlib.rcParams), os.environ.get("NUMBA_CACHE_DIR")
data = relatum.read("trials.csv", **{KEYS})
relatum.anova(data), data.plot(), relatum.fit(relatum.simulate(data, "mine.py"), "mine.py")
relatum.compare(data, "mine.py", draws=64).plot()
assert not [name for name in sys.modules if name.startswith("snakemake")]
assert before == (dict.copy(matplotlib.rcParams), os.environ.get("NUMBA_CACHE_DIR"))
assert not os.listdir(os.environ["TMPDIR"])
"""


def test_nothing_is_written_or_changed_and_snakemake_is_not_imported(tmp_path):
    bandit().to_csv(tmp_path / "trials.csv", index=False)
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "tmp").mkdir()
    env = os.environ | {"PYTHONPATH": str(ROOT / "scripts"), "TMPDIR": str(tmp_path / "tmp")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=env, check=True)
    assert {each.name for each in tmp_path.rglob("*")} == {"trials.csv", "mine.py", "tmp"}


AWKWARD = {
    "categories": lambda it: it.astype(dict.fromkeys(it, "category")),
    "booleans": lambda it: it.astype({"won": "boolean"}),
    "booleans beside NaN": lambda it: it.assign(won=it["won"].map({0: False, 1: True})),
    "nullable": lambda it: it.convert_dtypes(),
    "objects": lambda it: it.astype(object).where(it.notna(), None),
    "floats": lambda it: it.astype({"participant": float, "trial": float, "p_a": "float32"}),
    "an index": lambda it: it.set_index(["participant", "trial"]),
    "an index that is a column too": lambda it: it.set_index("participant", drop=False),
    "an index with repeats": lambda it: it.set_axis(it.index % 7),
    "other columns": lambda it: it.assign(note='a "b",\n{c}', seen=[[1, 2]] * len(it)),
}


@pytest.mark.parametrize("change", AWKWARD)
def test_the_types_of_a_frame_do_not_matter(data, change):
    frame = AWKWARD[change](bandit())
    before = frame.copy()
    assert_frame_equal(relatum.read(frame, **KEYS).trials, data.trials)
    assert_frame_equal(frame, before)


def test_a_path_reads_as_its_frame(run, data):
    assert_frame_equal(relatum.read(run.folder / "trials.csv", **KEYS).trials, data.trials)


def test_a_change_to_the_frame_or_to_a_table_changes_no_later_result(data):
    again = relatum.read(frame := bandit(), **KEYS)
    trials = again.trials
    frame["stake"], trials["reward"] = 0, 0
    assert_frame_equal(relatum.fit(again, mine), relatum.fit(data, mine))


def test_the_default_models_suit_the_data(one):
    assert set(relatum.fit(one)["model"]) == {"random", "win_stay", "delta", "delta_two_rates"}


def test_plots_of_behaviour_show_the_means():
    data = relatum.read(bandit(), columns=KEYS["columns"], options=["b", "a"], curves=["stake"])
    for name, along in (("learning_curves", "block"), ("cell_means", "block"), ("curves", "stake")):
        figure = data.plot(name)
        assert isinstance(figure, Figure)
        means = bandit().groupby([along, "participant"])["won"].mean().groupby(along).mean()
        np.testing.assert_allclose(figure.axes[0].lines[0].get_ydata(), means)


def test_a_person_whose_fit_fails_stops_nobody_else():
    def choose(values, p, trial):
        return np.array([[0.5, 0.5]] * 3)[trial.stake]

    frame = bandit()
    frame.loc[frame["participant"] == 6, "stake"] = 3
    with pytest.warns(UserWarning, match="failed for 1 of the people") as caught:
        fits = relatum.fit(
            relatum.read(frame, **KEYS),
            variant(choose=choose, PARAMETERS={}, learn=lambda a, b, c, d: None),
        )
    assert list(fits["status"]) == ["ok"] * 5 + ["failed"]
    assert caught[0].filename == __file__


def reading(frame=None, **keys):
    return lambda data: relatum.read(bandit() if frame is None else frame, **KEYS | keys)


REFUSED = {
    "Give a DataFrame or a path": reading([1, 2]),
    "there is no file": reading("absent.csv"),
    "the DataFrame is empty": reading(pd.DataFrame()),
    "several levels of columns": reading(pd.concat({"all": bandit()}, axis=1)),
    "Did you mean `between`": reading(betwen=["group"]),
    "columns={'response': 'choice'": reading(columns={"response": "choise"}),
    "row 2 is `.iloc[0]`": reading(bandit().assign(trial=["x", *range(2, 241)])),
    "must come from `relatum.read`": lambda data: relatum.fit(bandit(), "delta"),
    "models names detla": lambda data: relatum.fit(data, "detla"),
    "there is no file absent.py": lambda data: relatum.fit(data, "absent.py"),
    "`models` has 3, which is no model": lambda data: relatum.fit(data, [3]),
    "`models` names no model": lambda data: relatum.fit(data, []),
    "lists mine twice": lambda data: relatum.fit(data, [mine, mine]),
    "needs a name": lambda data: relatum.fit(data, SimpleNamespace(PARAMETERS={})),
    "Give the class": lambda data: relatum.fit(data, {"mine": mine()}),
    "learns from the right answer": lambda data: relatum.fit(data, "memory"),
    "has no parameter `speed`": lambda data: relatum.fit(data, ranges={"delta": {"speed": 1}}),
    "lists won in COLUMNS": lambda data: relatum.fit(data, variant(COLUMNS=["won"])),
    "has no column absent": lambda data: relatum.fit(data, variant(COLUMNS=["absent"])),
    "of its cell: IndexError": lambda data: relatum.fit(
        data, variant(choose=lambda values, p, trial: values[5])
    ),
    "draws: Input should be greater": lambda data: relatum.compare(data, "delta", draws=1),
    "There is learning_curves, cell_means.": lambda data: data.plot("curves"),
    "`by_level` names age": lambda data: relatum.simulate(data, "delta", by_level={"age": {}}),
    "what the other options would have paid": lambda data: relatum.simulate(
        reading(columns={"response": "choice", "reward": "won"})(data), "delta"
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_gets_a_plain_message(data, message, capsys):
    with pytest.raises(InputError) as caught:
        REFUSED[message](data)
    (shown,) = caught.value._render_traceback_()
    assert message in shown
    assert "datasets.data" not in shown
    assert "Traceback" not in capsys.readouterr().err


def test_the_stub_has_the_same_names():
    stub = runpy.run_path(ROOT / "scripts/relatum/__init__.pyi")
    assert {name: stub[name] for name in stub["__all__"]} == {
        name: getattr(relatum, name) for name in relatum.__all__
    }


def test_the_manuals_notebook_runs(tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "scripts"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    shown = [it.get("data", {}) for cell in notebook.cells for it in cell.get("outputs", ())]
    assert sum("image/png" in each for each in shown) == 3
    assert any("The models' shares among" in each.get("text/plain", "") for each in shown)

"""A tiny workflow in the conda environments, against the plain run."""

import base64
import json
import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import yaml
from pandas.testing import assert_frame_equal

from support import ROOT, SYNTHETIC, TINY_EXPERIMENT, TINY_FITS, Project

pytestmark = pytest.mark.conda
CONDA = ("--sdm", "conda", "--conda-prefix", ROOT / ".tools/envs")
TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}  # short float32 runs, from other builds of the libraries

# It guesses, and records the environment that it ran in.
MINE = """
import os, pathlib, numpy as np
pathlib.Path("environment.txt").write_text(os.environ.get("MY_ENVIRONMENT", "another"))
PARAMETERS = {}
def predict(task, parameters, rng):
    return np.full((task.n_trials, task.n_options), 1 / task.n_options)
"""


def interpreters(project):
    """How many jobs each environment ran. Each job's log must name the Python of the environment
    that Snakemake recorded for its rule."""
    assert os.environ["CONDA_DEFAULT_ENV"] == "base", "use `make test-conda`"
    found = Counter()
    records = (path for path in project.folder.glob(".snakemake/metadata/**/*") if path.is_file())
    asked = {
        it["log"][0]: it["conda_env"] for path in records for it in [json.loads(path.read_text())]
    }
    for log in project.folder.glob("logs/**/*.log"):
        (environment,) = re.match("Python [0-9.]+ at (.*)/bin/python", log.read_text()).groups()
        assert Path(environment).parent == CONDA[-1], log
        if recorded := asked.get(str(log.relative_to(project.folder))):
            assert Path(f"{environment}.yaml").read_bytes() == base64.b64decode(recorded), log
        found[environment] += 1
    return found


# Another BLAS sends the chains another way, so these agree only to their Monte Carlo error.
SAMPLED = {
    "shares": ["model", "wins", "share", "status"],
    "share_differences": ["model", "difference"],
    "selection": ["model", "wins", "expected_frequency", "protected_exceedance"],
    "verdicts": ["check", "subject"],
    **{name: [] for name in ("share_test", "prior_check")},
}


def both_ways(tmp_path, config, *targets):
    own = yaml.safe_load((ROOT / "envs/compiled.yaml").read_text())
    own["dependencies"] = [each for each in own["dependencies"] if not each.startswith("numba")]
    projects = [
        Project(tmp_path / it, warm=it == "plain").configure(**config) for it in ("plain", "conda")
    ]
    for project, options in zip(projects, ((), CONDA), strict=True):
        (project.folder / "mine.py").write_text(MINE)
        (project.folder / "mine.yaml").write_text(
            yaml.safe_dump(own | {"variables": {"MY_ENVIRONMENT": "hers"}})
        )
        jobs = project.run(*targets, *options, env={"PYTHONPATH": os.devnull})
    del jobs["all"], jobs["adaptation"]
    assert sum(interpreters(project).values()) == jobs.total() + project.compiled
    tables = [path.relative_to(project.result("")) for path in project.result("").rglob("*.csv")]
    assert tables
    for name in tables:
        both = [each.table(name) for each in projects]
        if name.stem not in SAMPLED:
            assert_frame_equal(*both, **TOLERANCE, obj=str(name))
        elif columns := SAMPLED[name.stem]:
            assert_frame_equal(*(it[columns] for it in both), atol=0.1, obj=str(name))
    return projects


def test_both_studies_and_a_model_with_its_own_environment(tmp_path):
    simulated = {
        "simulate": {"participants": 2, "models": ["memory"]},
        "models": ["regression", "memory", "mine"],
        "ranges": {"regression": {"learning_rate": [0.001, 0.004]}},
        "extras": ["stimuli"],
    }
    weighed = {"models": ["memory", "mine"], "evidence": {"draws": 256}, "extras": ["evidence"]}
    config = {
        "adaptation": {"experiments": {"a": TINY_EXPERIMENT}},
        "alignment": {
            "custom_models": {"mine": {"file": "mine.py", "conda": "mine.yaml"}},
            "datasets": {
                "d": simulated | TINY_FITS | {"evaluations": 25},  # TPE begins after 20
                "e": simulated | TINY_FITS | weighed,
                "raw": {"raw_logs": str(SYNTHETIC / "raw_a"), "models": []},
            },
        },
    }
    files = (
        "d/tables.xlsx d/figures/best_models.png d/stimuli e/evidence/verdicts.csv raw/anova.csv"
    )
    targets = ["adaptation", *(f"results/alignment/{each}" for each in files.split())]
    projects = both_ways(tmp_path, config, *targets)
    found = [(each.folder / "environment.txt").read_text() for each in projects]
    assert found == ["another", "hers"]


def test_an_environment_with_no_python_is_refused(tmp_path):
    project = Project(tmp_path)
    project.write("mine.py", MINE)
    project.write("mine.yaml", "{channels: [conda-forge], dependencies: [ca-certificates]}")
    study = {"custom_models": {"mine": {"file": "mine.py", "conda": "mine.yaml"}}}
    study["datasets"] = {"d": {"simulate": {"participants": 1, "models": ["mine"]}}}
    refusal = project.configure(alignment=study).refusal("--until", "simulate_people", *CONDA)
    assert "has no Python" in refusal


# It puts a tiny model into Hugging Face's cache, and has timm alone embed the pool's first image.
BY_TIMM = """
import pathlib, numpy as np, timm, torch
from relatum.adaptation.stimuli.shapes import ShapePool
def build():
    torch.manual_seed(0)
    model, cached = timm.create_model("test_resnet").eval(), pathlib.Path("hub/models--timm--tiny")
    timm.models._hub.save_for_hf(model, cached / "snapshots" / (40 * "0"), safe_serialization=True)
    (cached / "refs").mkdir(exist_ok=True)
    (cached / "refs/main").write_text(40 * "0")
    pool = ShapePool(0, 4, 11)
    image = torch.tensor(pool.images("size", pool.pool("size")[:1]).channels()[:, 0])
    mean, sd = (torch.tensor(model.pretrained_cfg[it]).view(-1, 1, 1) for it in ("mean", "std"))
    model.reset_classifier(0)
    np.save("by_timm.npy", model((image - mean) / sd).detach())
    return torch.nn.Sequential(torch.nn.Flatten(), torch.nn.LazyLinear(1))
"""


def test_a_frozen_backbone_by_its_name_and_a_fine_tuned_one_from_its_folder(tmp_path):
    project = Project(tmp_path)
    project.write("by_timm.py", BY_TIMM)
    offline = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    short = {"schedule": [0.5], "pairs": 1, "steps": 1, "test_pairs": 1, "networks": 1}

    def train(encoder, table="networks", **keys):
        experiments = {"a": short | {"encoder": "it"} | keys}
        project.configure(
            adaptation={"custom_encoders": {"it": encoder}, "experiments": experiments}
        )
        return project.run(f"results/adaptation/a/{table}.csv", *CONDA, env=offline)

    train({"file": "by_timm.py", "conda": str(ROOT / "envs/backbone.yaml")})
    jobs = train({"backbone": "tiny"}, pool={"levels": 11, "contexts": 4})
    assert (jobs["fetch_backbone"], jobs["embed_pool"]) == (1, 1)
    (embedded,) = project.result("adaptation/_shared/embeddings").glob("*.npy")
    expected = np.load(tmp_path / "by_timm.npy")[0]
    np.testing.assert_allclose(np.load(embedded)[0], expected, atol=1e-4)

    (folder,) = project.result("adaptation/_shared/backbones").iterdir()
    mine = str(folder.rename(tmp_path / "my resnet"))
    train({"backbone": mine, "frozen": False}, "layers", keep_weights=True)
    assert (project.table("adaptation/a/layers.csv")["moved"] > 0).mean() > 0.5

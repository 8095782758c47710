"""A pretrained backbone against timm's own output. A tiny one lies ready in Hugging Face's cache,
so nothing is downloaded."""

import numpy as np
import pytest
import torch

from relatum.adaptation.stimuli.shapes import ShapePool

pytestmark = pytest.mark.slow
COMMIT = 40 * "0"


def test_a_frozen_one_by_its_name_and_a_fine_tuned_one_from_its_folder(project, tmp_path):
    import timm

    torch.manual_seed(0)
    model, cached = timm.create_model("test_resnet").eval(), tmp_path / "hub/models--timm--tiny"
    timm.models._hub.save_for_hf(model, cached / "snapshots" / COMMIT, safe_serialization=True)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(COMMIT)
    encoders = {
        "frozen": {"backbone": "tiny"},
        "tuned": {"backbone": str(cached / "snapshots" / COMMIT), "frozen": False},
    }
    short = {"schedule": [0.5], "pairs": 1, "steps": 1, "test_pairs": 1, "networks": 1}
    experiments = {
        "a": short | {"encoder": "frozen", "pool": {"levels": 11, "contexts": 4}},
        "b": short | {"encoder": "tuned", "keep_weights": True},
    }
    project.configure(adaptation={"custom_encoders": encoders, "experiments": experiments})
    offline = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    targets = "results/adaptation/a/networks.csv", "results/adaptation/b/layers.csv"
    jobs = project.run(*targets, env=offline)
    assert (jobs["fetch_backbone"], jobs["embed_pool"]) == (1, 1)
    assert (project.table("adaptation/b/layers.csv")["moved"] > 0).any()

    pool = ShapePool(0, 4, 11)
    image = torch.tensor(pool.images("size", pool.pool("size")[:1]).channels()[:, 0])
    mean, sd = (torch.tensor(model.pretrained_cfg[it]).view(-1, 1, 1) for it in ("mean", "std"))
    model.reset_classifier(0)
    (embedded,) = project.result("adaptation/_shared/embeddings").glob("*.npy")
    expected = model((image - mean) / sd).detach()[0]
    np.testing.assert_allclose(np.load(embedded)[0], expected, atol=1e-4)

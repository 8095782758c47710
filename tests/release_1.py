"""The result set in data/release_1, as its owner would have it."""

import base64
import json
import os
import shutil
from pathlib import Path

import yaml

from relatum.pipeline.config import load_config
from relatum.pipeline.run import wire
from support import ROOT

FOLDER = ROOT / "tests/fixtures/release_1"
CONFIGS = ("config.yaml", "torch.yaml")
WRITTEN = 1_700_000_000  # the time that every restored file gets
# What its recipes were named by.
IDS = {
    "adaptation": {
        "stimuli": "e06831508d67e697",
        "training.compiled": "694a9254eb464e46",
        "training.torch": "5e0bb63658f2164d",
    },
    "alignment": {
        "fitting": "93c40f13902b3d59",
        "cohort": "cbd314d6aa7841e4",
        "recovery": "2153fa06464e315c",
        "power": "e43c61a977dcb828",
        "model.classifier.compiled": "e5e9101c86d20660",
        "model.classifier.torch": "74939ebba69e1d17",
        "model.regression.compiled": "be8477f0d932c5b8",
        "model.regression.torch": "34f0a8e1e9270542",
        "model.aligner.compiled": "087c6f3ed07c8e1e",
        "model.aligner.torch": "8c33600aa2b77d3d",
        "model.random": "e8b764b4abe5ef87",
        "model.memory": "cc812c7e7310aa77",
    },
}


def restore(folder, records):
    """A copy, with Snakemake's records of how each file was made, or without."""
    shutil.copytree(FOLDER, folder)
    if records:
        (metadata := folder / ".snakemake/metadata").mkdir(parents=True)
        for name, record in json.loads((folder / "snakemake_records.json").read_text()).items():
            key = base64.urlsafe_b64encode(name.encode()).decode()
            (metadata / key).write_text(json.dumps(record))
    for path in folder.rglob("*"):
        os.utime(path, (WRITTEN, WRITTEN))
    return folder


def studies(config, ids):
    """The wiring of a config in the current folder."""
    return wire(load_config(yaml.safe_load(Path(config).read_text())), ids)

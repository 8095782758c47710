"""Tiny configs: one for the main tables, and one that takes nearly every rule."""

from support import TINY_EXPERIMENT, TINY_FITS

DATA = TINY_FITS | {"simulate": {"participants": 2, "models": ["memory"]}, "models": ["memory"]}
KEPT = TINY_EXPERIMENT | {"grid": {"alpha": [0.5]}, "networks": 1, "keep_weights": True}
SMALL = {
    "adaptation": {"experiments": {"a": TINY_EXPERIMENT | {"networks": 1}, "kept": KEPT}},
    "alignment": {"datasets": {"d": DATA}},
}
TABLES = ["adaptation/a/networks.csv", "adaptation/kept/layers.csv", "alignment/d/fits.csv"]
EXTRAS = {
    "extras": ["stimuli", "evidence", "recovery", "impostors", "power"],
    "simulate": {"participants": 8, "models": ["memory"]},
    "evidence": {"draws": 64},
    "recovery": {"participants": 2},
    "impostors": {"rivals": ["memory"], "participants": 2},
    "power": {"models": ["memory"], "sample_sizes": [8], "replicates": 2},
}
FROZEN = "from torch.nn import *\nbuild = lambda: Sequential(AdaptiveAvgPool2d(2), Flatten())"
BRANCHING = {"schedule": [0.5], "grid": {}, "conditions": {"x": [-0.5], "y": [-0.2]}, "networks": 1}
WHOLE = {
    "adaptation": {
        "custom_encoders": {"mine": {"file": "mine.py", "frozen": True}},
        "experiments": SMALL["adaptation"]["experiments"]
        | {
            "own": TINY_EXPERIMENT
            | {"encoder": "mine", "networks": 1, "pool": {"levels": 11, "contexts": 4}},
            "searched": TINY_EXPERIMENT | {"search": {"precision": 0.1, "most_networks": 2}},
            "branches": TINY_EXPERIMENT | BRANCHING,
        },
    },
    "alignment": {"datasets": {"d": DATA | EXTRAS}},
}

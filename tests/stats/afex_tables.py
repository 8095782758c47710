"""Holds tables against those of R's afex and emmeans, in tests/fixtures/afex."""

from pathlib import Path

import numpy as np
import pandas as pd

AFEX = Path(__file__).resolve().parents[1] / "fixtures/afex"
STUDY = AFEX / "study"
CASES = sorted(folder.name for folder in AFEX.glob("within*"))
LABELS = ["kind", "factor", "contrast", "by", "level"]


def read_scores(path, measure="score"):
    """The scores, the between factors and the within factors' labels."""
    data = pd.read_csv(path)
    within = {
        name: sorted(set(data[name])) for name in ("block", "difficulty", "cue") if name in data
    }
    data = data.sort_values(["participant", *within])
    between = data.drop_duplicates("participant").filter(["group", "age", "hand"])
    return data[measure].to_numpy().reshape(-1, *map(len, within.values())), between, within


def assert_anova_equals_r(found, path):
    found, expected = _aligned(found, path, ["effect"])
    # 1e-12 allows for effects that are zero but for rounding, as with tied accuracies.
    _assert_close(found, expected, rtol=1e-8, atol=1e-12)


def assert_follow_ups_equal_r(found, path):
    found, expected = _aligned(found, path, LABELS)
    limits = ["effect_size_low", "effect_size_high"]
    _assert_close(found, expected.drop(columns=limits), rtol=1e-8, atol=1e-12)
    # R sums the noncentral F only to 1e-9, and the limits lie where it changes slowly.
    _assert_close(found, expected[limits], rtol=0, atol=1e-7)


def _aligned(found, path, keys):
    """Both tables must have the same rows. Empty labels may be "" or missing."""
    expected = pd.read_csv(path, dtype=dict.fromkeys(keys, str))
    found, expected = (
        table.fillna(dict.fromkeys(keys, "")).astype(dict.fromkeys(keys, str)).set_index(keys)
        for table in (found, expected)
    )
    assert sorted(found.index) == sorted(expected.index)
    return found.loc[expected.index], expected


def _assert_close(found, expected, **tolerances):
    for name, values in expected.items():
        # However small a p value is, its digits count.
        is_p = name in ("p", "p_adjusted") or name.endswith("_p")
        options = tolerances | ({"atol": 0} if is_p else {})
        np.testing.assert_allclose(found[name].astype(float), values, err_msg=name, **options)

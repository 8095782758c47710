"""Drafts of PsychoPy experiments with more than one loop or keyboard."""

import pandas as pd
import pytest
import yaml

from analysed import true_counts
from relatum.alignment.drafting.guessing import draft_config


@pytest.fixture
def drafted(analysed, tmp_path):
    def drafted(trials, second=False, **more):
        """`second` marks the trials that another keyboard took."""
        own = {"keys": trials["response"], "rt": trials["rt"] / 1000}
        own["corr"] = (trials["target"] == trials["response"]) * 1
        second = pd.Series(second, trials.index)
        export = trials[["participant"]].assign(img=trials["item"], corrAns=trials["target"])
        for name, column in own.items():
            export[f"key_resp.{name}"] = column.mask(second)
            export[f"key_resp_2.{name}"] = column.where(second)
        export["blocks.thisN"] = more.get("blocks", trials["block"])
        export.dropna(axis=1, how="all").to_csv(path := tmp_path / "export.csv", index=False)
        config = yaml.safe_load(draft_config(path).text("it"))["alignment"]["datasets"]["it"]
        return analysed(path, **config)

    return drafted


def test_a_last_loop_with_its_own_keyboard_is_one_more_block(drafted, plain):
    last = plain["block"] == 3
    found = drafted(plain, last, blocks=plain["block"].mask(last))
    assert found.counts() == true_counts()
    assert found["trials"]["rt"].count() == plain["rt"].count()


def test_the_item_is_found_at_ceiling(drafted, plain):
    assert drafted(plain.assign(response=plain["target"]))["trials"]["item"].nunique() == 4

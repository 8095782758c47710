"""The config as the report and error messages repeat it."""

import pytest
import yaml

from relatum.core.errors import InputError
from relatum.pipeline.config import load_config, shown_config
from support import ROOT


def shown(values):
    return yaml.safe_load(shown_config(values, load_config(values)))


def test_a_config_with_no_data_and_no_secret_is_shown_whole():
    values = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    del values["datasets"]  # whose task is a path
    assert shown(values) == values


def test_any_text_that_may_be_private_is_hidden():
    private = {"trials": "a.csv", "people": {"file": "p.csv"}, "items": "i.csv", "sheet": 7}
    private |= {"keep": {"born": [1990]}, "ignore": 12, "osf_api": "http://me:pw@127.0.0.1"}
    public = {"between": ["group"], "click": "first", "columns": {"item": "word"}}
    own = private | public | {"exclusions": {"participants": [1, 2], "age_from": 70}}
    model = {"file": "m.py", "options": {"rate": 0.5, "offsets": {"p1": 2}}, "data": "p1.csv"}
    found = shown({"alignment": {"datasets": {"d": own}, "custom_models": {"m": model}}})
    exclusions = {"exclusions": {"participants": "(hidden)", "age_from": 70}}
    hidden = dict.fromkeys(private, "(hidden)")
    assert found["alignment"]["datasets"]["d"] == hidden | public | exclusions
    model |= {"options": {"rate": 0.5, "offsets": "(hidden)"}, "data": "(hidden)"}
    assert found["alignment"]["custom_models"]["m"] == model


@pytest.mark.parametrize(
    "datasets",
    [
        {"d": {"collect": {"participants": 1, "completion_url": "www.example.org/?cc=C0DE"}}},
        {"d": {"collect": {"participants": 1, "datapipe": "C0DE!"}}},
        [{"osf": "abcde", "view_only": "C0DE"}],
    ],
)
def test_a_refusal_repeats_no_secret(datasets):
    with pytest.raises(InputError, match=r"alignment\.datasets") as caught:
        load_config({"alignment": {"datasets": datasets}})
    assert "C0DE" not in str(caught.value)

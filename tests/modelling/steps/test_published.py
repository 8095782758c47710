"""Real people, against their authors' own fits."""

from functools import cache

import pandas as pd
import pytest

from relatum.data.description import describe_trials
from relatum.data.reading import Reading
from relatum.data.trials import read_trials
from relatum.modelling.estimation.evidence import estimate_evidence
from relatum.modelling.estimation.fitting import fit
from relatum.modelling.estimation.likelihood import Likelihood
from relatum.modelling.models.model import Model
from relatum.modelling.models.spec import ModelSpec
from relatum.modelling.people import read_people
from relatum.modelling.person import Listing
from stepping import library
from support import ROOT, outside

pytestmark = pytest.mark.long


def people(name, **keys):
    reading = Reading(**keys)
    trials, log = read_trials(outside(f"real/{name}/trials.csv"), reading)
    return list(read_people(trials, describe_trials(trials, reading, log), Listing())[0])


@cache
def collins(model):
    """Each person with the author's fit."""
    fits = pd.read_csv(outside("real/collins/published_fits.csv"), float_precision="round_trip")
    fits = fits.set_index(["model", "participant"]).loc[model]
    return [(it, fits.loc[it.participant].to_dict()) for it in people("collins", reset="block")]


@pytest.mark.parametrize("name", ["rlwm", "wm_habit"])
def test_her_parameters_give_collinss_log_likelihoods(name):
    assert len(collins(name)) == 40
    for person, hers in collins(name):
        found = Likelihood(library(name), person).run(hers, None)
        assert -found.nll == pytest.approx(hers["log_likelihood"], abs=1e-8)


@pytest.mark.parametrize("name", ["rlwm", "wm_habit"])
def test_our_fits_reach_collinss(name):
    gaps = [
        hers["log_likelihood"] + fit(library(name), person, 0, 1, 2).nll
        for person, hers in collins(name)[:2]
    ]
    assert max(gaps) < 0.05


@pytest.mark.slow
def test_posterior_means_agree_with_zorowitzs_from_stan():
    everyone = people("zorowitz", columns={"response": "choice", "reward": "outcome"})
    model = Model(ModelSpec("two_rates", None, str(ROOT / "docs/examples/two_rates.py")))
    found = {it.participant: estimate_evidence(model, it, 0, 2048).posteriors for it in everyone}
    stan = pd.read_csv(outside("real/zorowitz/published_posteriors.csv"))
    assert len(found) == len(stan) == 386
    for name in model.parameters:
        ours = pd.Series([found[str(who)][name].mean for who in stan["participant"]])
        assert ours.corr(stan[f"stan_{name}"]) >= 0.97

"""Each person's pathway, from their answers to the probes, by the rules that class a network."""

import numpy as np
import pandas as pd

from relatum.adaptation.analysis import changes
from relatum.adaptation.dataset import Classing
from relatum.adaptation.design.trial_lists import (
    COUNTERBALANCED,
    ORDER,
    REVERSAL,
    TREND,
    WHICH,
)
from relatum.adaptation.people.trials import feature_of

FINAL_CHOICES = 12  # of a phase, on which it is judged
KEYS = ["feature", "alpha", "group"]
MEASURES = ["accuracy", "delta_z", "theta"]
UNCLEAR = "the answers to a probe did not agree"


def phase_ends(trials: pd.DataFrame, classing: Classing) -> pd.DataFrame:
    """People as `networks.csv` has networks. `delta_z` is the mean answer to `which`, with +1 for
    "the higher value of the feature has more", and `theta` that to `trend`, with +1 for "rises".

    Someone who guesses gives signs too, and so lands in either pathway a quarter of the time.
    So a phase counts as learnt only with accurate order choices and probes that agree.
    """
    feature, question, response = feature_of(trials), trials["question"], trials["response_x"]
    step = np.sign(trials[f"{feature}_2"] - trials[f"{feature}_1"])
    asked = trials["wording"].map({"more": 1, "less": -1})
    place = [trials["participant"], trials["phase"]]
    is_final = trials.groupby([*place, question]).cumcount(ascending=False) < FINAL_CHOICES
    scores = {
        "accuracy": (response == trials["target_x"]).astype(float)[(question == ORDER) & is_final],
        "delta_z": (response.map({"bottom": 1, "top": -1}) * step * asked)[question == WHICH],
        "theta": response.map({"rises": 1, "falls": -1})[question == TREND],
    }
    groups = trials[[]].assign(**scores).astype(float).groupby(place)
    people = trials.groupby("participant")[["alpha", "group"]].first()
    every = pd.MultiIndex.from_product([people.index, [1, 2]], names=["participant", "phase"])
    ends = groups.mean().reindex(every)
    agreement = np.ones(len(every))
    for name, probe in (("delta_z", WHICH), ("theta", TREND)):
        usual = (question == probe).groupby(place).sum().max()  # a missing answer agrees with none
        majority = (groups[name].count() + groups[name].sum().abs()) / 2
        agreement = np.minimum(agreement, majority.reindex(every).to_numpy() / usual)
    ends = ends.reset_index().join(people, "participant")
    ends["accurate"] = ends["accuracy"] >= classing.accuracy
    rule = ends["alpha"].astype(float)
    rule = rule.mask((ends["phase"] == 2) & (ends["group"] == REVERSAL), -rule)
    return ends.assign(
        feature=feature,
        alpha=rule.abs(),
        network=ends["participant"],
        rule=rule,
        step=rule,
        diverged=False,
        learnt=ends["accurate"] & (agreement >= classing.agreement),
    )


def class_table(ends: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each person. `by_signs` is the paper's class, and `pathway` asks for a reversal
    that was learnt."""
    found = changes.first_to_last(ends, KEYS).set_index("network")
    is_accurate = ends.groupby("participant")["accurate"].all().reindex(found.index)
    found.loc[is_accurate & (found["pathway"] == changes.NOT_LEARNT), "reason"] = UNCLEAR
    found["reason"] = found["reason"].str.replace("^it ", "they ", regex=True)
    measures = ends.pivot(index="participant", columns="phase", values=MEASURES)
    measures.columns = [f"{name}_{phase}" for name, phase in measures.columns.to_flat_index()]
    balanced = trials.groupby("participant").first().filter(COUNTERBALANCED)
    parts = [found[KEYS], balanced, measures, found[["learnt", "by_signs", "pathway", "reason"]]]
    return pd.concat(parts, axis=1).sort_index().rename_axis("participant").reset_index()


def by_own_signs(classes: pd.DataFrame, signs: pd.DataFrame) -> np.ndarray:
    """The class of each of these networks by its own θ and ΔZ, which no person has."""
    own = signs.set_index("participant").loc[classes["participant"]]
    return changes.by_signs(*(own[f"{it}_1"] * own[f"{it}_2"] for it in ("theta", "delta_z")))

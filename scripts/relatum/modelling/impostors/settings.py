"""What the job that judges the impostors is told."""

from dataclasses import dataclass

from relatum.modelling.estimation.fit_files import Fitted

CRITERIA = {"aic": "AIC", "bic": "BIC", "evidence": "evidence"}
OUTCOMES = {  # in the order in which they decide a verdict
    "too": "an impostor would give this too",
    "less": "an impostor gives it, but less strongly",
    "as often": "an impostor gives it as many wins, but not the lead",
    "undecided": "cannot be judged",
    "unclear": "too few people to tell",
    "not": "no impostor gives this",
}


@dataclass(frozen=True)
class Testing:
    """The models of an impostor test."""

    rivals: list[Fitted]
    fitted: list[Fitted]
    weighed: list[Fitted]  # none unless the data set has its evidence

"""What the job that judges the impostors is told."""

from dataclasses import dataclass

from relatum.alignment.estimation.fit_files import Fitted

CRITERIA = {"aic": "AIC", "bic": "BIC", "evidence": "evidence"}


@dataclass(frozen=True)
class Testing:
    rivals: list[Fitted]
    fitted: list[Fitted]
    weighed: list[Fitted]  # none unless the data set has its evidence

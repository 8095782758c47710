"""Whether the leading model would change under narrower ranges for the populations' means.

That needs no new run: it keeps those draws in which the means lie in the narrower ranges.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from relatum.modelling.evidence.population import Estimates
from relatum.modelling.models.ranges import value_of_quantile

HALVES = (0, 0.25, 0.5)  # where they start
FEWEST = 100  # draws that a change must keep
COLUMNS = ("condition", "model", "change", "parameter", "low", "high")
OUTCOME = ("leader", "share", "wins", "changes_leader", "most_moved", "moved_by")
NO_RANGE = (None, np.nan, np.nan)
Change = tuple[str, str | None, float, float, np.ndarray]  # and which draws it keeps


def prior_check(models: list[Estimates]) -> pd.DataFrame:
    """The leader and the shares in each condition, under each change."""
    rows, names = [], [it.member.name for it in models]
    if len(models) > 1 and (fit := models[0].sample.fit).status == "ok":
        for number, condition in enumerate(models[0].member.design.condition.levels):
            declared, everything = fit.shares[:, number].mean(0), np.ones(len(fit.shares), bool)
            changes = [(it.member.name, *each) for it in models for each in _changes(it, number)]
            for *which, kept in [(None, "as declared", *NO_RANGE, everything), *changes]:
                if kept.sum() < FEWEST:
                    continue
                shares, counts = fit.shares[kept, number].mean(0), fit.counts[kept, number].mean(0)
                top, moved = shares.argmax(), abs(shares - declared).argmax()
                leader = names[top], shares[top], round(counts[top]), top != declared.argmax()
                rows.append((condition, *which, *leader, names[moved], (shares - declared)[moved]))
    return pd.DataFrame(rows, columns=[*COLUMNS, *OUTCOME])


def _changes(model: Estimates, condition: int) -> Iterator[Change]:
    """Each range is cut to the half that suits the model's followers best."""
    population, chosen = model.regression.population(), []
    predictors = population.predictors[model.member.design.conditions == condition].mean(0)
    places = special.expit(predictors @ model.positions[:, : predictors.shape[1]].T)
    for (name, prior), own in zip(model.member.parameters.items(), places, strict=False):
        halves = {start: (start <= own) & (own < start + 0.5) for start in HALVES}
        start = max(halves, key=lambda it: model.followers(condition) @ halves[it])
        low, high = value_of_quantile(prior, np.array([start, start + 0.5]))
        chosen.append(halves[start])
        yield "halved", name, low, high, halves[start]
    if len(chosen) > 1:
        yield "all halved", *NO_RANGE, np.all(chosen, axis=0)

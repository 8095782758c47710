"""Whether the leading model would change under other ranges, which are the models' priors.

A halved range needs no new run: the evidence becomes twice the posterior's mass in that half. A
doubled range can at worst halve the evidence, if the new part explains nothing.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from relatum.modelling.estimation.evidence_records import Evidence
from relatum.modelling.evidence.people import log_evidence
from relatum.modelling.evidence.population import places
from relatum.modelling.models.ranges import value_of_quantile
from relatum.stats.bayesian_selection import posterior_counts

HALVES = (0, 0.25, 0.5)  # where they start
STEADY = 0.1  # how far other ranges may move a share
COLUMNS = ("condition", "model", "change", "parameter", "low", "high")
OUTCOME = ("leader", "share", "wins", "changes_leader", "most_moved", "moved_by")
NO_RANGE = (None, np.nan, np.nan)
Change = tuple[str, str | None, float, float, np.ndarray]  # and what it adds to each log evidence


def prior_check(
    records: Sequence[Evidence], evidence: pd.DataFrame, people: pd.DataFrame
) -> pd.DataFrame:
    """The leader and the shares in each condition, under each change to the ranges."""
    wide = log_evidence(evidence)
    rows: list[tuple[object, ...]] = []
    by_key = {(each.model, each.participant): each for each in records}
    for condition, own in people[people["participant"].isin(wide.index)].groupby("condition"):
        values = wide.loc[own["participant"]]
        counts, membership = posterior_counts(values.to_numpy())
        variants: dict[tuple[object, ...], pd.DataFrame] = {
            (None, "as declared", *NO_RANGE): values
        }
        narrowed = {}
        for model, follows in zip(values.columns, membership.T, strict=True):
            theirs = [by_key[model, each] for each in values.index]
            for change, *which, gain in _changes(theirs, follows + 1e-9):
                variants[model, change, *which] = values.assign(**{model: values[model] + gain})
                if "halved" in change:  # the last of these has all of its ranges
                    narrowed[model] = values[model] + gain
        if len(narrowed) > 1:
            variants[None, "every model halved", *NO_RANGE] = values.assign(**narrowed)
        declared = counts / counts.sum()
        rows += [(condition, *key, *_outcome(each, declared)) for key, each in variants.items()]
    return pd.DataFrame(rows, columns=[*COLUMNS, *OUTCOME])


def _outcome(values: pd.DataFrame, declared: np.ndarray) -> tuple[object, ...]:
    """By the variational shares, which are quick."""
    counts = posterior_counts(values.to_numpy())[0]
    shares, leader, names = counts / counts.sum(), counts.argmax(), values.columns
    wins, moved = (values.to_numpy().argmax(1) == leader).sum(), abs(shares - declared).argmax()
    is_new = leader != declared.argmax()
    return names[leader], shares[leader], wins, is_new, names[moved], (shares - declared)[moved]


def _changes(records: list[Evidence], membership: np.ndarray) -> Iterator[Change]:
    """Each range is cut to the half that suits the model's followers best."""
    if not (known := [each for each in records if each.posteriors]):
        return
    drawn = np.array([places(each if each.posteriors else known[0]) for each in records])

    def gain(inside: np.ndarray, halvings: int) -> np.ndarray:
        return np.log(np.maximum(inside.mean(1), 0.5 / inside.shape[1]) * 2**halvings)

    chosen = []
    for (name, posterior), own in zip(
        known[0].posteriors.items(), drawn.transpose(2, 0, 1), strict=True
    ):
        halves = {start: (start <= own) & (own < start + 0.5) for start in HALVES}
        start = max(halves, key=lambda it: membership @ gain(halves[it], 1))
        low, high = value_of_quantile(posterior.prior, np.array([start, start + 0.5]))
        chosen.append(halves[start])
        yield "halved", name, low, high, gain(halves[start], 1)
    if len(chosen) > 1:
        yield "all halved", *NO_RANGE, gain(np.all(chosen, axis=0), len(chosen))
    yield "one doubled", *NO_RANGE, np.full(len(records), -np.log(2))

"""Whether the leading model would change under other ranges, which are the models' priors.

A halved range needs no new run: the evidence becomes twice the posterior's mass in that half. A
doubled range can at worst halve the evidence, if the new part explains nothing.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from relatum.alignment.estimation.evidence_records import Evidence
from relatum.alignment.evidence.people import log_evidence
from relatum.alignment.evidence.population import places
from relatum.alignment.models.ranges import value_of_quantile
from relatum.stats.bayesian_selection import posterior_counts

HALVES = (0, 0.25, 0.5)  # where they start
COLUMNS = ("condition", "model", "change", "parameter", "low", "high")
Change = tuple[str, str | None, float, float, np.ndarray]  # and what it adds to each log evidence


def prior_check(
    records: Sequence[Evidence], evidence: pd.DataFrame, people: pd.DataFrame
) -> pd.DataFrame:
    wide = log_evidence(evidence)
    rows: list[tuple[object, ...]] = []
    by_key = {(each.model, each.participant): each for each in records}
    for condition, own in people[people["participant"].isin(wide.index)].groupby("condition"):
        values = wide.loc[own["participant"]]
        declared = _outcome(values)
        rows.append((condition, None, "as declared", None, None, None, *declared, False))
        membership = posterior_counts(values.to_numpy())[1]
        for model, follows in zip(values.columns, membership.T, strict=True):
            theirs = [by_key[model, each] for each in values.index]
            for *change, gain in _changes(theirs, follows + 1e-9):
                found = _outcome(values.assign(**{model: values[model] + gain}))
                rows.append((condition, model, *change, *found, found[0] != declared[0]))
    return pd.DataFrame(rows, columns=[*COLUMNS, "leader", "share", "wins", "changes_leader"])


def _outcome(values: pd.DataFrame) -> tuple[str, float, int]:
    """The leader, by the variational shares, which are quick."""
    counts = posterior_counts(values.to_numpy())[0]
    wins = (values.to_numpy().argmax(1) == counts.argmax()).sum()
    return values.columns[counts.argmax()], counts.max() / counts.sum(), wins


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
        yield "all halved", None, np.nan, np.nan, gain(np.all(chosen, axis=0), len(chosen))
    yield "one doubled", None, np.nan, np.nan, np.full(len(records), -np.log(2))

"""The pathway that each network took through a change of rule."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

RELATIONAL, REPRESENTATIONAL = "relational", "representational"
EXCLUDED, NOT_LEARNT, NO_REVERSAL = "excluded", "not_learnt", "no_reversal"
Columns = dict[str, Any]


def by_signs(theta: Any, delta_z: Any) -> np.ndarray:
    """The paper's classes, from +1 for a sign kept and -1 for one changed. 0 and NaN have none."""
    kinds = [(theta < 0) & (delta_z > 0), (theta > 0) & (delta_z < 0)]
    return np.select(kinds, [RELATIONAL, REPRESENTATIONAL], EXCLUDED)


class Ends:
    """One cell's networks at the end of each phase. Phases count from 0 here."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.count = rows["phase"].nunique()
        self.columns = {
            name: each.to_numpy().reshape(-1, self.count)
            for name, each in rows.sort_values(["network", "phase"]).items()
        }
        self.directions = np.sign(self.columns["step"][0])
        self.features = self.columns.get("phase_feature", self.columns["feature"])[0]
        self.kinds = self.columns.get("phase_kind", [["steady"] * self.count])[0]

    def at(self, name: str, phase: int) -> np.ndarray:
        return self.columns[name][:, phase]

    def is_on_the_way(self, phase: int) -> bool:
        """Whether the change goes on into the next phase, as from a ramp to its rule."""
        both = slice(phase, phase + 2)
        if phase + 1 == self.count or len(set(self.features[both])) > 1:
            return False
        leads_on = phase > 0 and len(set(self.directions[both])) == 1
        return self.kinds[phase] == "empty" or (self.kinds[phase] == "ramp" and leads_on)

    def start_of_change(self, phase: int) -> int:
        """The last phase that held a rule. A pause, or a ramp on the way, is part of the change."""
        for earlier in reversed(range(phase)):
            if self.directions[earlier] and not self.is_on_the_way(earlier):
                return earlier
        return phase - 1

    def with_a_rule(self) -> list[int]:
        return [i for i in range(self.count) if self.directions[i] and self.kinds[i] != "empty"]

    def _new_features_start(self, before: int, after: int) -> int | None:
        """The phase with which the later feature began, if no other rule came in between."""
        others = np.flatnonzero(self.features[:after] != self.features[after])
        first = int(others.max(initial=before)) + 1
        return None if self.directions[before + 1 : first].any() else first

    def _delta_z(self, before: int, after: int) -> np.ndarray:
        """+1 where the representation kept its sign, and -1 where that changed."""
        if self.features[before] != self.features[after]:
            first = self._new_features_start(before, after)
            turn = np.nan if first is None else self.directions[first] * self.directions[after]
            start = turn * self.at("delta_z_start", first or after)
            return np.sign(start) * np.sign(self.at("delta_z_current", after))
        if self.directions[0] and self.features[0] == self.features[after]:
            return np.sign(self.at("delta_z", before)) * np.sign(self.at("delta_z", after))
        turn = self.directions[before] * self.directions[after]
        first, last = (np.sign(self.at("delta_z_current", each)) for each in (before, after))
        return turn * first * last

    def compare(self, before: int, after: int) -> Columns:
        """`by_signs` is the paper's class. `pathway` also asks for a reversal that was learnt."""
        theta = np.sign(self.at("theta", before)) * np.sign(self.at("theta", after))
        delta_z = self._delta_z(before, after)
        signs, turn = by_signs(theta, delta_z), self.directions[before] * self.directions[after]
        is_new = self.features[before] != self.features[after]
        is_apart = is_new and self._new_features_start(before, after) is None
        had_learnt, learnt = (self.at("learnt", each).astype(bool) for each in (before, after))
        cases = [
            (self.is_on_the_way(after), NO_REVERSAL, "the change goes on into the next phase"),
            (turn == 0, NO_REVERSAL, "one of the phases has no rule"),
            (turn > 0 and not is_new, NO_REVERSAL, "the rule keeps its direction"),
            (is_apart, NO_REVERSAL, "the phases have different features"),
            (self.at("diverged", after).astype(bool), EXCLUDED, "it diverged"),
            (~had_learnt, NOT_LEARNT, "it had not learnt the rule before"),
            (~learnt, NOT_LEARNT, "it did not learn the new rule"),
            (signs != EXCLUDED, signs, ""),
            (is_new & (theta > 0) & (delta_z > 0), NO_REVERSAL, "the new feature fitted already"),
            (theta < 0, EXCLUDED, "both θ and ΔZ changed sign"),
            (True, EXCLUDED, "neither θ nor ΔZ changed sign"),
        ]
        holds, pathways, reasons = zip(*cases, strict=True)
        masks = [np.broadcast_to(each, theta.shape) for each in holds]
        return {
            "network": self.at("network", after),
            "phase": after + 1,
            "pathway": np.select(masks, pathways, ""),
            "reason": np.select(masks, reasons, ""),
            "learnt": had_learnt & learnt,
            "by_signs": signs,
            "from_phase": before + 1,
            "earlier_rule": self.at("rule", before),
            "rule": self.at("rule", after),
            "diverged": self.at("diverged", after).astype(bool),
        }


def cells_of(networks: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Columns, Ends]]:
    """Each cell's labels, with its networks."""
    for values, rows in networks.groupby(list(keys), sort=False):
        yield dict(zip(keys, values, strict=True)), Ends(rows)


def change_table(networks: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """A row for each network at each change of rule."""
    parts = []
    for labels, ends in cells_of(networks, keys):
        found = [ends.compare(ends.start_of_change(it), it) for it in range(1, ends.count)]
        rows = [pd.DataFrame(labels | each) for each in found]
        rows = rows or [pd.DataFrame(labels | ends.compare(0, 0))[:0]]
        parts.append(pd.concat(rows).sort_values(["network", "phase"]))
    return pd.concat(parts, ignore_index=True)


def first_to_last(networks: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Each network's pathway from the first phase that has a rule to the last."""
    return pd.concat(
        pd.DataFrame(labels | ends.compare(min(ends.with_a_rule(), default=0), ends.count - 1))
        for labels, ends in cells_of(networks, keys)
    )


def since_branching(networks: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """From the last rule that all conditions share, to each one's end."""
    parts = []
    for labels, ends in cells_of(networks, keys):
        shared = np.flatnonzero(ends.columns["phase_shared"][0]).tolist()
        held = (it for it in ends.with_a_rule() if it in shared and not ends.is_on_the_way(it))
        before = max(held, default=shared[-1])
        found = ends.compare(before, ends.count - 1)
        parts.append(pd.DataFrame(labels | found | {"theta": ends.at("theta", shared[-1])}))
    return pd.concat(parts, ignore_index=True)

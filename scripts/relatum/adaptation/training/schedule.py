"""Take networks through the phases of a schedule, and record what they do."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from relatum.adaptation.encoders.network import Engine
from relatum.adaptation.stimuli.source import PROBE, TEST, TRAIN
from relatum.adaptation.training.apparatus import Apparatus
from relatum.adaptation.training.records import Choices, Measurement

PAIRS_AHEAD = 16  # that are prepared in a row


class Measures(NamedTuple):
    """The values of a `Measurement`, by network."""

    theta: np.ndarray
    delta_z: np.ndarray
    delta_z_current: np.ndarray
    accuracy: np.ndarray


class Trainer:
    """For the networks of one engine. `stimuli` is a table with their pairs."""

    def __init__(
        self, apparatus: Apparatus, engine: Engine, networks: Sequence[int], stimuli: np.ndarray
    ) -> None:
        self.apparatus, self.cell = apparatus, apparatus.cell
        self.engine, self.networks = engine, networks
        self.stimuli = stimuli[np.isin(stimuli["network"], networks)]
        self.probes = self.prepare(self.cell.feature_in(0), self._pairs(0, PROBE))
        self.choices: list[Choices] = []  # if the cell is kept

    def _pairs(self, phase: int, use: int) -> np.ndarray:
        chosen = (self.stimuli["phase"] == phase) & (self.stimuli["use"] == use)
        return self.stimuli[chosen].reshape(len(self.networks), -1)

    def prepare(self, feature: str, pairs: Sequence[np.ndarray] | np.ndarray) -> Any:
        return self.engine.prepare([self.apparatus.look(feature, own) for own in pairs])

    def _batches(self, feature: str, pairs: np.ndarray) -> Iterator[Any]:
        """To prepare a few in a row is quicker, as the code for it stays in the CPU's caches."""
        size = self.cell.training.batch_size
        starts, ahead = range(0, pairs.shape[1], size), max(PAIRS_AHEAD // size // len(pairs), 1)
        for first in range(0, len(starts), ahead):
            some = starts[first : first + ahead]
            yield from [self.prepare(feature, pairs[:, each : each + size]) for each in some]

    def run(self, phase: int) -> Iterator[Measurement]:
        """Phases count from 0 here, and from 1 in the records."""
        cell, engine, feature = self.cell, self.engine, self.cell.feature_in(phase)
        rule, length, _ = cell.phases[phase]
        engine.training = cell.training_in(phase)
        test_pairs, examples = self._pairs(phase, TEST), self._pairs(phase, TRAIN)
        tests = self.prepare(feature, test_pairs)
        steps = [float(it[0] if (it == it[0]).all() else it.mean()) for it in test_pairs["step"]]
        starts = [None] * len(self.networks)
        if phase and feature != cell.feature_in(phase - 1):
            starts = measure(engine, self.probes, tests, True).delta_z_current.tolist()
        trained, tested = self._blank_choices(phase, TRAIN), self._blank_choices(phase, TEST)
        active, seen = np.ones(len(self.networks), bool), 0
        batches = self._batches(feature, examples)
        for end in [*range(0, length, cell.training.batch_size), length]:
            if end > seen:
                batch = next(batches)
                self._choose(trained, batch, active)
                engine.train(batch, active)
                seen = end
            if cell.course or seen == length:
                now = measure(engine, self.probes, tests, ordered=steps[0] != 0)
                for i in np.flatnonzero(active).tolist():
                    theta, probed, current, accuracy = (float(each[i]) for each in now)
                    place = (self.networks[i], phase + 1, rule, steps[i], seen)
                    yield Measurement(*place, theta, probed, current, accuracy, starts[i])
                if cell.stop_at_accuracy is not None:
                    active &= ~(now.accuracy > cell.stop_at_accuracy)
            if not active.any():
                break
        self._choose(tested, tests, np.ones_like(active))
        self.choices += [*trained, *tested]

    def _blank_choices(self, phase: int, use: int) -> list[Choices]:
        return [Choices(each, phase + 1, use, [], []) for each in self.networks if self.cell.kept]

    def _choose(self, choices: list[Choices], batch: Any, active: np.ndarray) -> None:
        if not choices:
            return
        found = zip(choices, self.engine.theta(), self.engine.delta_z(batch), active, strict=True)
        for own, theta, differences, is_active in found:
            if is_active:
                own.theta.extend([float(theta)] * len(differences))
                own.delta_z.extend(differences.tolist())


def measure(engine: Engine, probes: Any, tests: Any, ordered: bool) -> Measures:
    """Without a step both images of a pair are equal, so accuracy is undefined."""
    with np.errstate(all="ignore"):  # a diverged network is a result
        theta = engine.theta()
        probe, test = engine.delta_z(probes).astype(float), engine.delta_z(tests).astype(float)
        accuracy = (test * theta[:, None] > 0).mean(1)
        values = np.stack([theta, probe.mean(1), test.mean(1), accuracy])
    values[:, ~np.isfinite(values).all(0)] = np.nan
    if not ordered:
        values[-1] = np.nan
    return Measures(*values)

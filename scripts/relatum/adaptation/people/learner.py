"""One of the paper's networks takes a person's trials, and answers from its own ΔZ and θ."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

from relatum.adaptation.cell import Training
from relatum.adaptation.encoders.network import initial_weights
from relatum.adaptation.stimuli.images import render
from relatum.adaptation.stimuli.pairs import PAIR
from relatum.adaptation.training.apparatus import engine_module
from relatum.core.seeds import stream
from relatum.core.stored import Stored

# A trial as a network takes it. A `trend` probe has no pair.
TRIAL = np.dtype([("phase", "u1"), ("question", "S5"), ("is_reversed", "?"), ("pair", PAIR)])


@dataclass(frozen=True)
class Learner:
    """All that decides what a network does, but for its trials."""

    seed: int
    engine: str
    device: str


@dataclass(frozen=True)
class Run:
    """What a network did on a list."""

    # By trial, +1 for "in the right order", "the second picture has more" or "it rises", and -1
    # for the opposite. 0 is no answer: on a pair that it only watched, or once it has diverged.
    answers: list[int]
    theta: list[float]  # at the end of each phase
    delta_z: list[float]  # there too, on the first phase's order choices put in their right order


RUN = Stored(Run)


def take(trials: np.ndarray, learner: Learner, identity: str) -> Run:
    """It learns from the pairs that a person watched, as the paper's do, and from nothing else."""
    training, weights = Training(), initial_weights(stream(learner.seed, "order", identity))
    engine = import_module(engine_module(learner.engine)).ENGINE(
        [weights], training, learner.device
    )

    def delta_z(pairs: np.ndarray) -> np.ndarray:
        return engine.delta_z(engine.prepare([render(pairs)]))[0] if len(pairs) else np.zeros(0)

    probes = trials[(trials["phase"] == 1) & (trials["question"] == b"order")]
    scores, thetas, means = [], [], []
    with np.errstate(all="ignore"):  # a diverged network is a result
        for phase in (1, 2):
            own = trials[trials["phase"] == phase]
            for run in np.split(
                own, np.flatnonzero(own["question"][1:] != own["question"][:-1]) + 1
            ):
                theta, pairs = float(engine.theta()[0]), run["pair"]
                match run["question"][:1].tolist():
                    case [b"watch"]:
                        for first in range(0, len(pairs), training.batch_size):
                            batch = render(pairs[first : first + training.batch_size])
                            engine.train(engine.prepare([batch]), np.ones(1, bool))
                        scores += [0.0] * len(run)
                    case [b"order"]:
                        scores += list(delta_z(pairs) * theta)
                    case [b"which"]:
                        scores += list(delta_z(pairs))
                    case _:
                        scores += [theta] * len(run)
            thetas.append(float(engine.theta()[0]))
            in_order = delta_z(probes["pair"]) * np.where(probes["is_reversed"], -1, 1)
            means.append(float(in_order.sum() / len(probes)))
    return Run(np.sign(np.nan_to_num(scores)).astype(int).tolist(), thetas, means)

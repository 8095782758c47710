"""Remembered pairs fade. Each votes by its likeness to the item, and a vote spreads to nearby
options."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values

# The lowest `decay` and `background` stand for none at all, which a log range cannot reach.
PARAMETERS = {
    "decay": Parameter(0.001, 1, log=True, limits=(0, 0.001)),  # of a pair's strength, each trial
    "sensitivity": Parameter(0.5, 50, log=True),  # to the distance between items
    "spread": Parameter(0.02, 2, log=True),  # the distance at which a vote falls to 1/e
    "background": Parameter(0.01, 10, log=True, limits=(0, 0.01)),  # the votes that guessing has
}
# The pairs by item and option; the likeness of items; how a vote is shared; and all coordinates.
State = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def nearness(points: np.ndarray, others: np.ndarray, rate: float) -> np.ndarray:
    near = np.zeros((len(points), len(others)))
    for i in range(len(points)):
        for j in range(len(others)):
            square = 0.0
            for axis in range(points.shape[1]):
                square += (points[i, axis] - others[j, axis]) ** 2
            near[i, j] = np.exp(-rate * np.sqrt(square))
    return near


def normalise(row: np.ndarray) -> np.ndarray:
    total = 0.0
    for each in row:
        total += each
    for i in range(len(row)):
        row[i] /= max(total, 1e-300)
    return row


def sharing(learnt: np.ndarray, options: np.ndarray, p: Values) -> np.ndarray:
    shares = nearness(learnt, options, 1 / p.spread)
    for option in range(len(shares)):
        normalise(shares[option])
    return shares


def vote(pairs: np.ndarray, likeness: np.ndarray, shares: np.ndarray, p: Values) -> np.ndarray:
    votes = np.full(shares.shape[1], p.background / shares.shape[1])
    for learnt in range(len(shares)):
        strength = 0.0
        for item in range(len(pairs)):
            strength += likeness[item] * pairs[item, learnt]
        for option in range(len(votes)):
            votes[option] += strength * shares[learnt, option]
    return normalise(votes)


def start(
    p: Values, n_items: int, n_options: int, features: np.ndarray, places: np.ndarray
) -> State:
    """Items with no features are all equally unlike."""
    items = features if features.size else np.eye(n_items)
    likeness = nearness(items, items, p.sensitivity)
    return np.zeros((n_items, n_options)), likeness, sharing(places, places, p), features, places


def choose(state: State, p: Values, trial: Trial) -> np.ndarray:
    pairs, likeness, shares, _, _ = state
    return vote(pairs, likeness[trial.item], shares, p)


def learn(state: State, p: Values, trial: Trial, outcome: Outcome) -> None:
    pairs, kept = state[0], np.exp(-p.decay)
    for item in range(len(pairs)):
        for option in range(pairs.shape[1]):
            pairs[item, option] *= kept
    if outcome.answer >= 0:
        pairs[trial.item, outcome.answer] += 1


observe = learn


def generalise(state: State, p: Values, new: np.ndarray, options: np.ndarray) -> np.ndarray:
    pairs, _, _, features, places = state
    return vote(
        pairs, nearness(new[None], features, p.sensitivity)[0], sharing(places, options, p), p
    )

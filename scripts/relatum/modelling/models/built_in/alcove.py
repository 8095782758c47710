"""ALCOVE: exemplars vote through learnt weights, and attention moves to the features that help
(Kruschke, 1992). There is a hidden unit at each item."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values, softmax

PARAMETERS = {
    "specificity": Parameter(0.1, 30, log=True),
    "beta": Parameter(0, 20),
    "rate": Parameter(0, 1),
    "attention_rate": Parameter(0, 1),
}
LARGEST = 1e6  # weight. At high rates they would grow until they overflowed
# The weights by option and item, the attention by feature, and the items' and options' coordinates.
State = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def start(
    p: Values, n_items: int, n_options: int, features: np.ndarray, places: np.ndarray
) -> State:
    attention = np.full(features.shape[1], 1 / features.shape[1])
    return np.zeros((n_options, n_items)), attention, features, places


def forward(state: State, p: Values, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The activations of the hidden units, and of the options."""
    weights, attention, features, _ = state
    hidden = np.exp(-p.specificity * (attention * np.abs(features - shown)).sum(1))
    return hidden, (weights * hidden).sum(1)


def choose(state: State, p: Values, trial: Trial) -> np.ndarray:
    return softmax(forward(state, p, state[2][trial.item])[1], p.beta)


def learn(state: State, p: Values, trial: Trial, outcome: Outcome) -> None:
    """A humble teacher does not correct an activation for being beyond 1 or -1."""
    if outcome.answer >= 0:
        weights, attention, features, _ = state
        hidden, output = forward(state, p, features[trial.item])
        errors = np.minimum(-1 - output, 0)
        errors[outcome.answer] = max(1 - output[outcome.answer], 0)
        blame = (weights.T * errors).sum(1) * hidden * p.specificity
        gradient = (np.abs(features - features[trial.item]).T * blame).sum(1)
        attention[:] = np.maximum(attention - p.attention_rate * gradient, 0)
        weights[:] = np.clip(weights + p.rate * np.outer(errors, hidden), -LARGEST, LARGEST)


observe = learn


def latents(state: State, p: Values, trial: Trial, outcome: Outcome) -> dict[str, object]:
    return {"attention": state[1]}


def generalise(state: State, p: Values, new: np.ndarray, options: np.ndarray) -> np.ndarray:
    """An option that it has never met has no activation."""
    is_same = (options[:, None] == state[3]).all(2)
    return softmax(is_same @ forward(state, p, new)[1], p.beta)

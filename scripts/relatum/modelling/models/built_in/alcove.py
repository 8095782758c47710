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
    hidden, output = np.zeros(len(features)), np.zeros(len(weights))
    for item in range(len(hidden)):
        distance = 0.0
        for axis in range(len(attention)):
            distance += attention[axis] * abs(features[item, axis] - shown[axis])
        hidden[item] = np.exp(-p.specificity * distance)
        for option in range(len(output)):
            output[option] += weights[option, item] * hidden[item]
    return hidden, output


def choose(state: State, p: Values, trial: Trial) -> np.ndarray:
    return softmax(forward(state, p, state[2][trial.item])[1], p.beta)


def learn(state: State, p: Values, trial: Trial, outcome: Outcome) -> None:
    """A humble teacher does not correct an activation for being beyond 1 or -1."""
    if outcome.answer < 0:
        return
    weights, attention, features, _ = state
    hidden, output = forward(state, p, features[trial.item])
    for item in range(len(hidden)):
        blame = 0.0
        for option in range(len(output)):
            sign = 1 if option == outcome.answer else -1
            error = sign * max(1 - sign * output[option], 0) * hidden[item]
            weight = weights[option, item]
            blame += weight * error
            weights[option, item] = min(max(weight + p.rate * error, -LARGEST), LARGEST)
        for axis in range(len(attention)):
            apart = abs(features[item, axis] - features[trial.item, axis])
            attention[axis] -= p.attention_rate * blame * p.specificity * apart
    for axis in range(len(attention)):
        attention[axis] = max(attention[axis], 0)


observe = learn


def latents(state: State, p: Values, trial: Trial, outcome: Outcome) -> dict[str, object]:
    return {"attention": state[1]}


def generalise(state: State, p: Values, new: np.ndarray, options: np.ndarray) -> np.ndarray:
    """An option that it has never met has no activation."""
    is_same = (options[:, None] == state[3]).all(2)
    return softmax(is_same @ forward(state, p, new)[1], p.beta)

"""The loop that takes a step model through one person's trials, once for each draw of parameters.

It is plain Python, and numba compiles it as it stands. `compiling.py` makes a copy for each model,
in which the names below stand for that model's own functions.
"""

import math
from typing import Any

import numpy as np

start: Any = None
choose: Any = None
learn: Any = None
observe: Any = None
START_TAKES_COORDINATES = False

FLOOR = 1e-30  # under the probability of a choice
TOLERANCE = 1e-6  # of the sum of a trial's probabilities
NO_PROBABILITIES = "`choose` gave no probabilities"


def borrow(state: Any) -> Any:
    """Compiled, it is a view that is quicker to use, and is good only while `state` is kept."""
    return state


def run(
    draws: Any,  # records of parameters, by draw and then by cell
    trials: Any,  # records of what `choose` is shown
    outcomes: Any,  # records of `choice`, `reward` and `answer`, which a simulation overwrites
    cells: np.ndarray,  # by trial: which of a draw's records applies
    episodes: np.ndarray,  # by fresh learner, and once more for the end: its first trial and item
    features: np.ndarray,  # by item of each episode
    places: np.ndarray,  # by option
    offered: np.ndarray,  # by trial and option, or with no rows if all always are
    uniforms: np.ndarray,  # by draw and trial, to simulate choices. NaN where there is no choice
    payoffs: np.ndarray,  # by draw, trial and option, with `uniforms`
    cut: int,
    logs: np.ndarray,  # by draw: the log likelihood of all choices, and of those before the `cut`
    probabilities: np.ndarray,  # by draw, trial and option, or with no rows if they are not wanted
    choices: np.ndarray,  # by draw and trial, with `uniforms`
    progress: np.ndarray,  # the draw and the trial, to say where an error arose
) -> Any:
    """Fills the last four arrays, and returns the last learner's state."""
    n_options, n_cells = len(places), len(draws) // len(logs)
    odds = np.empty(n_options)
    for draw in range(len(logs)):
        own, progress[0] = draw * n_cells, draw
        log, product = 0.0, 1.0  # a logarithm is slow, so it is taken only before an underflow
        for episode in range(len(episodes) - 1):
            first, stop = episodes[episode, 1], episodes[episode + 1, 1]
            p = draws[own + cells[episodes[episode, 0]]]
            if START_TAKES_COORDINATES:
                kept = start(p, stop - first, n_options, features[first:stop], places)
            else:
                kept = start(p, stop - first, n_options)
            state = borrow(kept)
            for t in range(episodes[episode, 0], episodes[episode + 1, 0]):
                trial, outcome, progress[1] = trials[t], outcomes[t], t
                p = draws[own + cells[t]]
                if t == cut:
                    logs[draw, 1] = log + math.log(product)
                given = choose(state, p, trial)
                if len(given) != n_options:
                    raise ValueError(NO_PROBABILITIES)
                total = lowest = 0.0
                for option in range(n_options):
                    odds[option] = given[option]
                    total, lowest = total + odds[option], min(lowest, odds[option])
                if not abs(total - 1) <= TOLERANCE or lowest < -TOLERANCE:
                    raise ValueError(NO_PROBABILITIES)
                if len(offered):  # a choice is among the options on the screen (Luce's rule)
                    total = 0.0
                    for option in range(n_options):
                        odds[option] = max(odds[option], FLOOR) * offered[t, option]
                        total += odds[option]
                if len(probabilities):
                    for option in range(n_options):
                        probabilities[draw, t, option] = max(odds[option], 0.0) / total
                if len(uniforms) and not math.isnan(uniforms[draw, t]):
                    chosen, below = 0, odds[0]
                    while chosen < n_options - 1 and below <= uniforms[draw, t] * total:
                        chosen += 1
                        below += odds[chosen]
                    outcome.choice = choices[draw, t] = chosen
                    outcome.reward = payoffs[draw, t, chosen]
                if outcome.choice < 0:
                    observe(state, p, trial, outcome)
                    continue
                product *= max(odds[outcome.choice] / total, FLOOR)
                if product < 1e-250:
                    log, product = log + math.log(product), 1.0
                learn(state, p, trial, outcome)
        logs[draw, 0] = log + math.log(product)
    return kept  # which also keeps each state alive until the next is made

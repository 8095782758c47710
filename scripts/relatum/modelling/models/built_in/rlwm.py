"""Reinforcement learning beside a working memory that is fast, small and fading (Collins and Frank,
2018). The set size is the number of items between two resets."""

import numpy as np

from relatum import Outcome, Parameter, Trial, Values, softmax

PARAMETERS = {
    "rate": Parameter(0, 1),
    "decay": Parameter(0, 1),  # of working memory, on each trial
    "wm_weight": Parameter(0, 1),
    "capacity": Parameter(2, 5, step=1, limits=(2, 5)),
    "loss_weight": Parameter(0, 1),  # the share of learning that is left after no reward
    "stickiness": Parameter(-1, 1),
    "lapse": Parameter(0, 1),
}
UNIT_REWARDS = True
BETA = 25
State = tuple[np.ndarray, np.ndarray, np.ndarray]  # slow values, working memory, the last choice


def start(p: Values, n_items: int, n_options: int) -> State:
    even = np.full((n_items, n_options), 1 / n_options)
    return even, even.copy(), np.zeros(n_options)


def choose(state: State, p: Values, trial: Trial) -> np.ndarray:
    slow, memory, last = state
    weight = p.wm_weight * min(1, p.capacity / len(memory))
    by_slow = softmax(slow[trial.item] + p.stickiness * last, BETA)
    by_memory = softmax(memory[trial.item] + p.stickiness * last, BETA)
    return (1 - p.lapse) * (weight * by_memory + (1 - weight) * by_slow) + p.lapse / len(last)


def update(state: State, p: Values, trial: Trial, outcome: Outcome, goal: float) -> None:
    """Working memory moves to the reward, and the slow values to the `goal`."""
    slow, memory, last = state
    for item in range(len(memory)):
        for option in range(len(last)):
            memory[item, option] += p.decay * (1 / len(last) - memory[item, option])
    last[:] = 0
    last[outcome.choice] = 1
    if not np.isnan(outcome.reward):
        cell, gain = (trial.item, outcome.choice), 1 if outcome.reward > 0.5 else p.loss_weight
        memory[cell] += gain * (outcome.reward - memory[cell])
        slow[cell] += p.rate * gain * (goal - slow[cell])


def learn(state: State, p: Values, trial: Trial, outcome: Outcome) -> None:
    update(state, p, trial, outcome, outcome.reward)


def latents(state: State, p: Values, trial: Trial, outcome: Outcome) -> dict[str, object]:
    slow, memory = (table[trial.item, outcome.choice] for table in state[:2])
    return {"chosen_value": slow, "chosen_memory": memory}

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
# Slow values, working memory, the last choice, and room for two sets of probabilities. A fit takes
# millions of trials, so `choose` makes no new array.
State = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def start(p: Values, n_items: int, n_options: int) -> State:
    even, none = np.full((n_items, n_options), 1 / n_options), np.zeros(n_options)
    return even, even.copy(), none, none.copy(), none.copy()


def choose(state: State, p: Values, trial: Trial) -> np.ndarray:
    slow, memory, last, by_slow, chances = state
    for option in range(len(last)):
        by_slow[option] = slow[trial.item, option] + p.stickiness * last[option]
        chances[option] = memory[trial.item, option] + p.stickiness * last[option]
    softmax(by_slow, BETA, by_slow)
    softmax(chances, BETA, chances)
    weight = p.wm_weight * min(1, p.capacity / len(memory))
    for option in range(len(last)):
        mixed = weight * chances[option] + (1 - weight) * by_slow[option]
        chances[option] = (1 - p.lapse) * mixed + p.lapse / len(last)
    return chances


def update(state: State, p: Values, trial: Trial, outcome: Outcome, goal: float) -> None:
    """Working memory moves to the reward, and the slow values to the `goal`."""
    slow, memory, last, _, _ = state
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

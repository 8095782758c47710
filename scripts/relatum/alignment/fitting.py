"""Fit one model to one participant with hyperopt's TPE, then evaluate the winner afresh."""

import math
from typing import Any

import numpy as np

from relatum.alignment import search
from relatum.alignment.learners import FLOOR
from relatum.alignment.model import Model, Values
from relatum.alignment.person import NO_ANSWER, Person
from relatum.alignment.tpe import minimise
from relatum.seeds import stream


def fit(
    model: Model, person: Person, seed: int, evaluations: int, fresh_evaluations: int
) -> dict[str, Any]:
    choices = np.array(person.choices)
    answered = np.flatnonzero(choices != NO_ANSWER)

    def evaluate(values: Values, rng: np.random.Generator) -> tuple[float, np.ndarray]:
        """The best of the model's starts. A failure has an infinite NLL."""
        runs = []
        for _ in range(model.starts):
            probabilities = model.predict(person.task, values, rng)
            nll = -np.log(np.maximum(probabilities[answered, choices[answered]], FLOOR)).sum()
            runs.append((float(nll) if np.isfinite(nll) else math.inf, probabilities))
        return min(runs, key=lambda run: run[0])

    proposals, weights, fresh_weights = (
        stream(seed, purpose, person.participant, model.name)
        for purpose in ("search", "weights", "fresh weights")
    )
    history = minimise(
        lambda at: evaluate(at, weights)[0], model.parameters, evaluations, proposals
    )
    nll, best = min(history, key=lambda each: each[0])
    record = {
        "participant": person.participant,
        "model": model.name,
        "k": model.k,
        "n_choices": len(answered),
        "failed_evaluations": sum(math.isinf(loss) for loss, _ in history),
        "truth": person.truth,
    }
    if math.isinf(nll):
        return record | {"status": "failed", "nll": math.nan, "parameters": {}, "predictions": []}
    edges = [name for name, each in model.parameters.items() if search.at_edge(each, best[name])]
    record |= {"status": "ok", "nll": nll, "parameters": best, "at_edge": " ".join(edges)}
    again = [evaluate(best, fresh_weights) for _ in range(fresh_evaluations)]
    return record | _summarise([run for run in again if math.isfinite(run[0])], person)


def _summarise(runs: list[tuple[float, np.ndarray]], person: Person) -> dict[str, Any]:
    if len(runs) < 2:
        return {"predictions": []}
    losses = np.array([nll for nll, _ in runs])
    return {
        "fresh_nll": losses.mean(),
        "fresh_nll_se": (losses - losses[0]).std(ddof=1) / np.sqrt(len(losses)),
        "predictions": person.performance(np.mean([each for _, each in runs], axis=0)),
    }

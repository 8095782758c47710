"""From an experiment's checked settings to its cells and training shards."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from relatum.adaptation.settings import Cell, Phase, Training
from relatum.digests import digest

Experiment = dict[str, Any]  # the values of `config.Experiment`

SWEEPABLE = ("pairs", "learning_rate", "rate_ratio", "lambda", "r_squared", "batch_size", "steps")


class Shard(NamedTuple):
    labels: dict[str, Any]  # its feature and grid values
    cell: Cell
    networks: range


def rule_name(rule: float | str) -> str | None:
    return rule.removeprefix("-") if isinstance(rule, str) else None


def cells(experiment: Experiment, seed: int) -> Iterator[tuple[dict[str, Any], Cell]]:
    grid = experiment["grid"]
    for feature, *point in itertools.product(experiment["features"], *grid.values()):
        labels = dict(zip(grid, point, strict=True))
        values = experiment | {name: labels[name] for name in labels if name in SWEEPABLE}
        phases = tuple(
            Phase(_rule(phase["rule"], labels), int(phase["pairs"] or values["pairs"]))
            for phase in experiment["schedule"]
        )
        training = Training(
            learning_rate=float(values["learning_rate"]),
            rate_ratio=float(values["rate_ratio"]),
            ring_weight=float(values["lambda"]),
            r_squared=float(values["r_squared"]),
            batch_size=int(values["batch_size"]),
            steps=int(values["steps"]),
        )
        stop = values["criterion"] if values["stop_at_criterion"] else None
        cell = Cell(seed, feature, phases, training, values["test_pairs"], values["course"], stop)
        yield {"feature": feature, **labels}, cell


def _rule(rule: float | str, labels: dict[str, float]) -> float:
    if isinstance(rule, str):
        rule = -labels[rule[1:]] if rule.startswith("-") else labels[rule]
    return rule + 0.0


def shards(experiment: Experiment, seed: int, size: int, recipe: str) -> dict[str, Shard]:
    """Each shard by a name that changes with its settings, and with `recipe`: engine and code."""
    named = {}
    count = experiment["networks"]
    for labels, cell in cells(experiment, seed):
        name = digest(asdict(cell), recipe)
        for first in range(0, count, size):
            networks = range(first, min(first + size, count))
            named[f"{name}-{first}-{networks[-1]}"] = Shard(labels, cell, networks)
    return named


def paradigm(experiment: Experiment) -> str:
    """Which of the paper's schedules this is, if any."""
    rules = [phase["rule"] for phase in experiment["schedule"]]
    names = [rule_name(rule) for rule in rules]
    if None in names or rules[0] != names[0] or rules[-1] != f"-{names[-1]}":
        return "other"
    if len(rules) == 2:
        return "reversal" if names[0] == names[1] else "two_rules"
    return "intermediate" if len(rules) == 3 and names[0] == names[2] != names[1] else "other"


def figures(experiment: Experiment) -> list[str]:
    """The figures that suit an experiment."""
    reverses = len(experiment["schedule"]) > 1
    swept = sum(len(values) > 1 for values in experiment["grid"].values())
    whole_course = experiment["course"] and not experiment["stop_at_criterion"]
    wanted = {
        "pathways": reverses,
        "pathway_map": reverses and swept > 1,
        "thresholds": reverses and swept > 1,
        "course": whole_course,
        "traces": whole_course,
        "learning_time": experiment["course"],
        "accuracy": not experiment["course"],
    }
    return [name for name, suits in wanted.items() if suits]


def core_seconds(shard: Shard, engine: str) -> float:
    """A rough cost on one laptop core, from the figures in docs/performance.md."""
    cell = shard.cell
    pairs = sum(phase.pairs for phase in cell.phases)
    moments = math.ceil(pairs / cell.training.batch_size) if cell.course else len(cell.phases)
    pair_steps = pairs * cell.training.steps + moments * cell.test_pairs * 2 / 3
    per_pair_step = 0.045 if engine == "torch" else 6e-5 if cell.feature == "number" else 1.3e-4
    return 1 + len(shard.networks) * pair_steps * per_pair_step

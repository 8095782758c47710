"""An experiment's methods, from its config, as a paper would give them."""

import re
from collections.abc import Iterator, Sequence

from relatum.adaptation.cell import Training
from relatum.adaptation.design.columns import SYMBOLS, symbol
from relatum.adaptation.design.experiment import Experiment
from relatum.adaptation.design.own import PAPER
from relatum.adaptation.design.schedule import ScheduleEntry, in_words, parts_of
from relatum.adaptation.sections.results import Results
from relatum.report.display import counted, joined, label
from relatum.stats.intervals import Z
from relatum.stats.midpoints import PENALTY
from relatum.stats.placement import WIDENING

ENCODERS = {
    PAPER: "Barak and Loewenstein's network of three convolutional layers",
    "mlp": "a multilayer perceptron",
    "resnet18": "a frozen, pretrained ResNet-18 with a linear readout",
}
OPTIMISERS = {"sgd": "SGD", "momentum": "SGD with momentum", "adam": "Adam"}
OF_A_PHASE = ("pairs", "noise", "swap", "feature", "learning_rate", "rate_ratio", "every", "shares")


def rules(schedule: Sequence[ScheduleEntry], most: int = 100) -> str:
    """With the paper's names in Greek."""
    text = re.sub(r"\w+", lambda it: SYMBOLS.get(it[0], it[0]), in_words(schedule, most))
    return text.replace("-", "−")


def paragraphs(results: Results, total: int) -> list[list[str]]:
    """On the design, the training and the analysis."""
    experiment = results.experiment
    return [
        list(it) for it in (_design(experiment, total), _training(experiment), _analysis(results))
    ]


def _design(experiment: Experiment, total: int) -> Iterator[str]:
    own, networks = experiment.stimuli, total // max(len(experiment.conditions), 1)
    yield (
        f"Following Barak and Loewenstein (2024), we trained {counted(networks, 'network')} on "
        f"pairs of {'our own images' if own else 'images of shapes'}, in which the predictive "
        f"feature ({joined(experiment.features, 'or')}) changed from left to right by a rule "
        "times its range."
    )
    branches = [f"{name} ({rules(each)})" for name, each in experiment.conditions.items()]
    yield f"The rules followed the schedule {rules(experiment.schedule)}."
    if branches:
        yield (
            "Each network then went on from the same weights in every condition: "
            f"{joined(branches)}."
        )
    yield from _grid(experiment)
    for part in parts_of(experiment.entries()):
        keys = {it: getattr(part, it) for it in OF_A_PHASE if getattr(part, it) is not None}
        if keys:
            yield (
                f"The phase “{part}” had "
                f"{joined(f'{symbol(it)} = {value}' for it, value in keys.items())}."
            )


def _training(experiment: Experiment) -> Iterator[str]:
    def given(setting: str) -> str:
        values = experiment.values_of(setting)
        if experiment.search and setting == experiment.threshold_over:
            return f"{min(values):g} to {max(values):g}"
        return joined(map(label, values), "or")

    encoders = (ENCODERS.get(it, f"our encoder “{it}”") for it in experiment.values_of("encoder"))
    yield f"The encoder was {joined(encoders, 'or')}."
    at_most = "at most " if experiment.stop_at_criterion else ""
    optimisers = joined((OPTIMISERS[it] for it in experiment.values_of("optimiser")), "or")
    yield (
        f"A phase had {at_most}{given('pairs')} pairs in "
        f"batches of {given('batch_size')}, with {given('steps')} steps of {optimisers} on each "
        f"batch at a learning rate of {given('learning_rate')}."
    )
    yield (
        "The loss was mean((ΔZ − θ)²) + λ "
        f"(mean(ΔZ)² + θ² − r²)², with λ = {given('lambda')} and r² = {given('r_squared')}."
    )
    for setting in ("rate_ratio", "weight_decay", "input_gain", "momentum"):
        is_used = setting == "momentum" and "momentum" in experiment.values_of("optimiser")
        if is_used or experiment.values_of(setting) != [getattr(Training, setting)]:
            yield f"The {symbol(setting)} was {given(setting)}."
    if experiment.stop_at_criterion:
        yield f"A phase ended as soon as accuracy exceeded {experiment.criterion:.0%}."


def _grid(experiment: Experiment) -> Iterator[str]:
    over, search = experiment.threshold_over, experiment.search
    for name, values in experiment.grid.items():
        texts = [it if isinstance(it, str) else f"{it:.3g}" for it in values]
        if search and name == over:
            yield (
                f"Networks were placed in rounds at the most informative values of {symbol(name)} "
                f"from {min(values):.3g} to {max(values):.3g}, until each threshold's 95% "
                f"interval was within ±{search.precision:g} or its curve had "
                f"{search.most_networks:,} networks. A curve also stopped if its threshold was "
                "ruled out of that range, or if nine in ten of its networks were excluded."
            )
        elif len(values) > 10 and name in experiment.number_columns:
            ends = f"{min(values):.3g} to {max(values):.3g}"
            yield f"There were {len(values)} values of {symbol(name)}, from {ends}."
        elif not experiment.is_setting(name):  # which have sentences of their own
            yield f"The value of {symbol(name)} was {joined(texts, 'or')}."
    if experiment.grid and not search:
        yield f"Each cell of the design had {counted(experiment.networks, 'network')}."


def _analysis(results: Results) -> Iterator[str]:
    experiment, traits = results.experiment, results.traits
    yield (
        f"Accuracy was the proportion of {experiment.test_pairs} new pairs for which ΔZ and θ had "
        f"the same sign, and a rule counted as learnt above {experiment.criterion:.0%}."
    )
    if experiment.stimuli and experiment.stimuli.images and experiment.stimuli.hold_out:
        yield "The test pairs were of images that were not trained on."
    if not {"pathways", "changes", "conditions"} & set(traits):
        return
    yield (
        "A network changed its expectation if θ changed sign and the mean ΔZ on fixed probe "
        "pairs did not, and its representation if the reverse held. All others, and any that "
        "diverged, had no clear pathway. The proportions leave out those networks, and also any "
        "that did not learn the rule before the change and the one after it. Proportions have "
        "Wilson's (1927) intervals."
    )
    if results.has_thresholds:
        yield (
            f"The threshold was the midpoint of a curve that is logistic in a power of "
            f"{results.over}, from the logarithm to {results.over} itself (Box and Cox's family), "
            "fitted by maximum likelihood. If its deviance rejected that curve, the values "
            "furthest from the midpoint were dropped until one fitted. Its 95% interval is from "
            "the likelihood profiled over slope and power, penalised by Jeffreys's prior (Firth, "
            f"1993) to the power {PENALTY}, which also gave the estimate for separated outcomes."
        )
        if results.grid.rounded and "number" in experiment.features:
            yield "For number, each rule was taken as the whole number of shapes that it gave."
        if experiment.search:
            yield (
                "For the search's stopping rule, the threshold's limits lay at z = "
                f"{Z * WIDENING:.2f}."
            )
        if not results.grid.independent:
            yield (
                "The values along a curve shared their seeds, so the threshold's interval was "
                "widened to the cluster-robust one."
            )
        if len(results["threshold_differences"]):
            yield (
                "Thresholds were compared by likelihood-ratio tests, with Holm's (1979) adjustment."
            )
    if "conditions" in traits:
        yield (
            "Conditions were compared within networks by McNemar's (1947) exact test, with "
            "Newcombe's (1998) interval and Bonferroni's correction."
        )

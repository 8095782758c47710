"""The paper's networks, as models that any data set can name."""

from typing import Any

from relatum.modelling.models.registry import BUILT_IN, Entry

PAPER_MODELS = ("classifier", "regression", "aligner", "random")
RIVALS = ("memory", "exemplar", "elimination", "replay")
TAKEN = (*PAPER_MODELS, "memory")  # a user's model may have the name of any other built-in one
# Attentive learners at moderate rates. These illustrate the workflow; no data were fitted.
ATTENTIVE = {"learning_rate": (0.016, 0.064), "temperature": (0.2, 0.4), "alpha": (0.85, 1.0)}


def _network(name: str, *needs: str, **traits: Any) -> Entry:
    package, needs = str(__package__), ("feedback", "features", *needs)
    return Entry(name, f"{package}.{name}", None, package, needs, ATTENTIVE, **traits)


WITH_NETWORKS = {  # every built-in model
    each.name: each
    for each in (
        _network(
            "classifier",
            trial_seconds=1.1e-5,
            meaning="A network that learns each item's option by rote, and knows nothing of space",
        ),
        _network(
            "regression",
            "positions",
            trial_seconds=8e-6,
            meaning="A network that maps an item's features to a place, and picks options near it",
        ),
        _network(
            "aligner",
            "positions",
            "answers",
            trial_seconds_per_item=1.2e-5,
            meaning="The paper's network, which also matches the whole layout of items to the "
            "whole map",
        ),
        *BUILT_IN.values(),
        _network(
            "replay",
            "positions",
            trial_seconds=3e-5,
            meaning="Regression that also rehearses earlier trials",
        ),
    )
}

"""The columns of the trial table."""

import re
from collections.abc import Container, Iterable

FEATURE = re.compile(r"feature_[1-9]\d*")
KINDS = ("observe", "choice", "generalise")
REQUIRED = ("participant", "item", "target_x", "response_x")
LOCATIONS = ("target_x", "target_y", "response_x", "response_y", "foil_x", "foil_y")
KNOWN = (
    *("participant", "age", "gender", "trial", "block", "kind", "item"),
    *(*LOCATIONS, "simulated"),
)
# A between factor or a model's parameter becomes a column beside these in the results.
RESULTS = (
    *("model", "k", "nll", "aic", "bic", "status", "entropy", "final_accuracy", "reason"),
    *("accuracy", "distance_error", "correct", "n_choices", "aic_gain", "participant_status"),
    *("fresh_nll", "fresh_nll_se", "fresh_aic", "failed_evaluations", "at_edge", "generator"),
    "at_bound",
    *("n", "count", "before", "after", "measure", "mean", "sd", "ci_low", "ci_high", "chance"),
    *("chance_accuracy", "chance_distance_error", "factor", "condition", "model_bic"),
    *("model_fresh_aic", "model_without_memory", "file", "row", "option", "choice"),
)
OTHER = "(other)"  # the response, where what was typed is no item's answer
# These never stand beside a model's parameters.
OFFERED = "offered_options"
OUTCOMES = ("option_rewards", "reward_probabilities")
BY_TRIAL = ("rt", "reward", "feedback_x", "feedback_y", OFFERED, *OUTCOMES)
SUMMARIES = (
    *("block_name", "n_trials", "n_correct", "n_trimmed", "n_people", "mean_accuracy"),
    *("median_rt", "trimmed", "chance_rt", "answered", "n_answered", "in_means", "in_anova"),
    *("mean_reward", "share_paid", "chance_reward", "n_scored", "along"),
    *("typed", "sitting", "turn", "restart", "unscored", "reset"),
)


def features_in(names: Iterable[str]) -> list[str]:
    return sorted(filter(FEATURE.fullmatch, names), key=lambda name: int(name.split("_")[1]))


def axes_of(location: str, names: Container[str]) -> list[str]:
    """The columns of a target, response, foil or feedback: x, and y where there is one."""
    return [name for name in (f"{location}_x", f"{location}_y") if name in names]

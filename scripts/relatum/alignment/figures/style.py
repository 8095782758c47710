"""A model keeps its colour from figure to figure."""

from collections.abc import Iterable

from relatum.alignment.models.registry import BUILT_IN
from relatum.report.plotting import Style, styles


def model_styles(models: Iterable[str]) -> dict[str, Style]:
    names = list(dict.fromkeys(models))
    every = styles([*BUILT_IN, *names])
    return {name: every[name] for name in names}

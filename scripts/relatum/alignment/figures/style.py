"""A model keeps its colour from figure to figure."""

from collections.abc import Iterable
from typing import Any

from relatum.alignment.plan import BUILT_IN
from relatum.plotting import styles


def model_styles(models: Iterable[str]) -> dict[str, dict[str, Any]]:
    names = list(dict.fromkeys(models))
    every = styles([*BUILT_IN, *names])
    return {name: every[name] for name in names}

"""Two weights in a row, with ΔZ = uvα, beside the paper's one.

Gradient flow keeps b = u² − v² as it began. So |∇ΔZ|² = α²(u² + v²) is α √(4ΔZ² + α²b²): with a
large b it goes as α², as for one weight, and with a small b as α. With b = 0, ΔZ cannot cross zero.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from relatum.adaptation.analysis.simplified import Flow, pathway
from relatum.adaptation.cell import Training
from relatum.core.tables import Tables

RATE_RATIOS = (0.25, 0.5, 1.0, 2.0, 4.0)
RING_WEIGHT = Training.ring_weight * Training.r_squared  # that of the networks, where r = 1
IMBALANCES = (10.0, 0.1, 0.001)


@dataclass(frozen=True)
class TwoWeights(Flow):
    imbalance: float = 1.0

    def speed(self, delta_z: Any = None) -> Any:
        return self.rate_ratio * self.alpha * np.hypot(2 * delta_z, self.alpha * self.imbalance)


def threshold(flow: Flow) -> float:
    """The rule below which a reversal changes the sign of θ."""

    def side(log_alpha: float) -> float:
        own = replace(flow, alpha=np.exp(log_alpha))
        return 1.0 if pathway(own.solve(own.start(own.alpha))) == "relational" else -1.0

    return float(np.exp(optimize.bisect(side, np.log(0.03), np.log(100), xtol=1e-3)))


def boundaries() -> Tables:
    """Each model's threshold by rate ratio, and the slope of that on logarithmic axes."""
    models = {np.nan: Flow(1, RING_WEIGHT)} | {
        each: TwoWeights(1, RING_WEIGHT, imbalance=each) for each in IMBALANCES
    }
    rows, slopes = [], []
    for imbalance, model in models.items():
        found = [threshold(replace(model, rate_ratio=ratio)) for ratio in RATE_RATIOS]
        labels = {"weights": 1 + isinstance(model, TwoWeights), "imbalance": imbalance}
        rows.append(pd.DataFrame(labels | {"rate_ratio": RATE_RATIOS, "threshold": found}))
        slopes.append(labels | {"exponent": np.polyfit(np.log(RATE_RATIOS), np.log(found), 1)[0]})
    return {"boundaries": pd.concat(rows), "exponents": pd.DataFrame(slopes)}

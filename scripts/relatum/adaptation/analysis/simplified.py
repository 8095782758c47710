"""The simplified models under gradient flow: the paper's with one weight, and one with two.

A state is (ΔZ, θ). Equation numbers are the paper's.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.integrate import solve_ivp

from relatum.adaptation.cell import Training
from relatum.adaptation.config import SimplifiedModel
from relatum.core.job import Job
from relatum.core.tables import Tables, write_table

AT_REST = 1e-9
LONGEST = 1e5
RATE_RATIOS = (0.25, 0.5, 1.0, 2.0, 4.0)
RING_WEIGHT = Training.ring_weight * Training.r_squared  # that of the networks, where r = 1
IMBALANCES = (10.0, 0.1, 0.001)


@dataclass(frozen=True)
class Flow:
    """The gradient flow of the one-weight model, with ΔZ = wα, under one rule."""

    alpha: float  # the size of the current rule
    ring_weight: float
    rate_ratio: float = 1.0
    r: float = 1.0

    def speed(self, delta_z: Any = None) -> Any:
        """How much faster ΔZ moves than θ: the rate ratio times |∇ΔZ|²."""
        return self.rate_ratio * self.alpha**2

    def velocity(self, state: np.ndarray) -> np.ndarray:
        delta_z, theta = state
        ring = 2 * self.ring_weight * (delta_z**2 + theta**2 - self.r**2)
        error = delta_z - theta
        return np.array([-self.speed(delta_z) * (error + ring * delta_z), error - ring * theta])

    def jacobian(self, state: np.ndarray) -> np.ndarray:
        """Exact where the speed is constant, and at rest."""
        ring = (state @ state - self.r**2) * np.eye(2) + 2 * np.outer(state, state)
        hessian = np.array([[1, -1], [-1, 1]]) + 2 * self.ring_weight * ring
        return -np.diag([self.speed(state[0]), 1]) @ hessian

    def start(self, previous_alpha: float) -> np.ndarray:
        """The state just after a switch from `previous_alpha` to minus this flow's rule."""
        return np.array([-self.alpha / previous_alpha, 1]) * self.r / np.sqrt(2)

    def solve(self, start: np.ndarray) -> Any:
        """SciPy's solution until rest. Its first two events are ΔZ and θ crossing zero."""

        def moving(_: float, state: np.ndarray) -> float:
            return float(np.abs(self.velocity(state)).max()) - AT_REST

        moving.terminal = True  # type: ignore[attr-defined]
        return solve_ivp(
            lambda _, state: self.velocity(state),
            (0, LONGEST),
            start,
            method="LSODA",
            jac=lambda _, state: self.jacobian(state),
            events=[lambda _, state: state[0], lambda _, state: state[1], moving],
            rtol=1e-10,
            atol=1e-12,
        )

    def line_attractor(self, start: np.ndarray) -> float:
        """Where ΔZ and θ meet when λ = 0 (equation 10). From `start()` this is 11 or 12."""
        return float((self.speed() * start[1] + start[0]) / (self.speed() + 1))

    def fixed_points(self) -> pd.DataFrame:
        points = [np.zeros(2), *(np.full(2, sign * self.r / np.sqrt(2)) for sign in (1, -1))]
        if self.ring_weight * self.r**2 > 1:
            size = np.sqrt((self.r**2 - 1 / self.ring_weight) / 2)
            points += [np.array([size, -size]), np.array([-size, size])]
        rows = []
        for point in points:
            low, high = np.sort(np.linalg.eigvals(self.jacobian(point)).real)
            stability = "neutral" if abs(high) < 1e-12 else "stable" if high < 0 else "unstable"
            rows.append((*point, low, high, stability))
        columns = ["delta_z", "theta", "eigenvalue_low", "eigenvalue_high", "stability"]
        return pd.DataFrame(rows, columns=columns)

    def nullclines(self, reach: float = 4.0, points: int = 4001) -> dict[str, np.ndarray]:
        """The curve of states along which each variable is at rest."""
        if self.ring_weight == 0:
            return dict.fromkeys(("delta_z", "theta"), np.array([[-reach, reach]] * 2))
        # In polar form, ΔZ rests where tan(angle) = 1 + 2λ(radius² - r²).
        radius = np.linspace(-reach, reach, points)
        angle = np.arctan(1 + 2 * self.ring_weight * (radius**2 - self.r**2))
        curve = radius * np.array([np.cos(angle), np.sin(angle)])
        return {"delta_z": curve, "theta": curve[::-1]}


def pathway(solution: Any) -> str:
    """By the variable that crosses zero first. On the boundary both only approach it."""
    end = solution.y[:, -1]
    if np.abs(end).max() < 1e-6:
        return "neither"
    delta_z, theta = (times[0] if len(times) else np.inf for times in solution.t_events[:2])
    return "relational" if theta < delta_z else "representational"


def phase_diagram(ring_weight: float, rate_ratio: float, points: int) -> pd.DataFrame:
    """The pathway of each switch from α₁ to −α₂, as solved and as predicted."""
    rows = []
    values = np.linspace(0.1, 3, points)
    for alpha_1 in values:
        for alpha_2 in values:
            flow = Flow(alpha_2, ring_weight, rate_ratio)
            start = flow.start(alpha_1)
            predicted = "relational" if flow.line_attractor(start) < 0 else "representational"
            rows.append((alpha_1, alpha_2, pathway(flow.solve(start)), predicted))
    return pd.DataFrame(rows, columns=["alpha_1", "alpha_2", "pathway", "predicted"])


def phase_planes(
    ring_weight: float, two_rule_ring_weight: float, rate_ratio: float
) -> dict[str, pd.DataFrame]:
    """The trajectories and fixed points of Figures 7 and 8."""
    cases = [
        *(("7", ring_weight, alpha, alpha) for alpha in (0.5, 2.0)),
        *(("8a", two_rule_ring_weight, alpha, alpha) for alpha in (0.5, 2.0)),
        *(("8b", two_rule_ring_weight, alpha, 1.0) for alpha in (0.5, 2.0)),
    ]
    trajectories, fixed_points = [], []
    for panel, weight, alpha_1, alpha_2 in cases:
        flow = Flow(alpha_2, weight, rate_ratio)
        solution = flow.solve(flow.start(alpha_1))
        case = {"panel": f"figure_{panel}", "lambda": weight, "rate_ratio": rate_ratio}
        case |= {"alpha_1": alpha_1, "alpha_2": alpha_2}
        path = {"time": solution.t, "delta_z": solution.y[0], "theta": solution.y[1]}
        trajectories.append(pd.DataFrame(case | {"pathway": pathway(solution)} | path))
        fixed_points.append(pd.DataFrame(case | dict(flow.fixed_points())))
    return {"trajectories": pd.concat(trajectories), "fixed_points": pd.concat(fixed_points)}


@dataclass(frozen=True)
class TwoWeights(Flow):
    """Two weights in a row, with ΔZ = uvα.

    Gradient flow keeps b = u² − v² as it began. So |∇ΔZ|² = α²(u² + v²) is α √(4ΔZ² + α²b²): with a
    large b it goes as α², as for one weight, and with a small b as α. With b = 0, ΔZ cannot cross
    zero.
    """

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


def main(job: Job, settings: SimplifiedModel) -> None:
    """Solve the simplified models: for Figures 7 and 8, the phase diagram, and their thresholds."""
    weight, ratio = settings.ring_weight, settings.rate_ratio
    tables = phase_planes(weight, settings.two_rule_ring_weight, ratio)
    tables["phase_diagram"] = phase_diagram(weight, ratio, settings.grid_points)
    tables |= boundaries()
    for name, table in tables.items():
        write_table(job.output(f"{name}.csv"), table)

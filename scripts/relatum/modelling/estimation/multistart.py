"""The search for a step model's best fit: gradient descents from many starts, until they agree."""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from relatum.modelling.interface import Parameter
from relatum.modelling.models import ranges
from relatum.modelling.models.spec import Values

Losses = Callable[[dict[str, np.ndarray], int], np.ndarray]  # of so many draws at once
End = tuple[float, np.ndarray]  # of a descent: its loss and its point
SCREENED = 200  # random points for each parameter, among which starts are chosen
AGREEING, SETTLED = 3, 0.01  # so many descents must end this close to the best loss
PER_VALLEY, NEAR = 6, 5  # descents for each minimum whose loss is this near the best
STEP = 1e-7  # of a finite difference, as a share of a range


def _loss(end: End) -> float:
    return end[0]


class _Search:
    """A point has each free parameter's place in its range, from 0 to 1."""

    def __init__(self, losses: Losses, parameters: dict[str, Parameter]) -> None:
        self.losses, self.parameters = losses, parameters
        free = [each for each in parameters.values() if ranges.is_free(each)]
        self.levels = np.array([ranges.n_levels(each) for each in free])  # 0 if continuous
        self.smooth = np.flatnonzero(self.levels == 0)
        self.climbed: list[tuple[End, End]] = []  # each end that a climb passed, and its last

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.losses(ranges.draws_at(self.parameters, points, uniform=True), len(points))

    def descend(self, point: np.ndarray) -> End:
        """By L-BFGS-B, along the continuous parameters. Each gradient is one batch."""
        smooth, points = self.smooth, np.tile(point, (len(self.smooth) + 1, 1))
        moved = np.arange(1, len(points))

        def loss_and_gradient(place: np.ndarray) -> tuple[float, np.ndarray]:
            steps = np.where(place > 0.5, -STEP, STEP)
            points[:, smooth] = place
            points[moved, smooth] += steps
            found = self.at(points)
            return found[0], (found[1:] - found[0]) / steps

        if not len(smooth):
            return float(self.at(points)[0]), point
        bounds = optimize.Bounds(0, 1)
        options = {"ftol": 1e-8, "gtol": 1e-3, "maxcor": 20}
        result = optimize.minimize(
            loss_and_gradient,
            point[smooth],
            jac=True,
            bounds=bounds,
            method="L-BFGS-B",
            options=options,
        )
        points[0, smooth] = result.x
        return float(result.fun), points[0]

    def climb(self, end: End) -> End:
        """Move along the grids for as long as a descent from there ends lower."""
        if known := self.climbed_from(end):
            return known
        others = map(self.descend, self._neighbours(end[1]))
        best = min(others, key=_loss, default=end)
        last = self.climb(best) if best[0] < end[0] - 1e-6 else end
        self.climbed.append((end, last))
        return last

    def climbed_from(self, end: End) -> End | None:
        """Where an earlier climb led from the same grid values and as good a fit, if one did."""
        for passed, last in self.climbed:
            cells = [np.floor(it[1] * self.levels) for it in (passed, end)]
            if abs(passed[0] - end[0]) < SETTLED and np.array_equal(*cells):
                return min(last, end, key=_loss)
        return None

    def _neighbours(self, point: np.ndarray) -> list[np.ndarray]:
        """On each grid, the two values beside this one, and the one that is best as things are."""
        found = []
        for axis in np.flatnonzero(self.levels):
            count = self.levels[axis]
            line = np.tile(point, (count, 1))
            line[:, axis] = (np.arange(count) + 0.5) / count
            here = min(int(point[axis] * count), count - 1)
            places = {here - 1, here + 1, int(self.at(line).argmin())} - {here, -1, count}
            found += [line[place] for place in sorted(places)]
        return found


def _descents_needed(descents: list[End], k: int) -> int:
    """The more valleys have been found near the best, the likelier is another that is deeper."""
    losses = np.array([loss for loss, _ in descents])
    valleys = 1 + np.count_nonzero(np.diff(losses[losses < losses[0] + NEAR]) > SETTLED)
    return int(np.clip(PER_VALLEY * valleys, max(2 * k + 1, min(4 * k, 15)), 7 * k))


def minimise(
    losses: Losses, parameters: dict[str, Parameter], rng: np.random.Generator
) -> tuple[Values, bool]:
    """The best values, and whether the search settled. Starts are by turns the best of some random
    points and any of them, since the best ones tend to lie in one valley. Later, some take half
    their values from the best fit. Only the best descents go on along the grids."""
    search = _Search(losses, parameters)
    if not (k := len(search.levels)):
        return ranges.values_at(parameters, np.empty((1, 0)))[0], True
    points = rng.beta(0.5, 0.5, (SCREENED * k, k))  # narrow valleys tend to lie near the ends
    starts = np.column_stack([search.at(points).argsort(), np.arange(len(points))]).ravel()
    descents: list[End] = []
    for number, start in enumerate(list(dict.fromkeys(starts.tolist()))[: 20 + 10 * k]):
        point = points[start]
        if number > 4 * k and number % 3:
            point = np.where(rng.permutation(k) < k // 2, descents[0][1], point)
        descents = sorted([*descents, search.descend(point)], key=_loss)
        if len(descents) < _descents_needed(descents, k):
            continue
        ends = [*map(search.climb, descents[:AGREEING])]
        ends += filter(None, map(search.climbed_from, descents[AGREEING:]))
        ends.sort(key=_loss)
        if is_settled := bool(ends[AGREEING - 1][0] < ends[0][0] + SETTLED):
            break
    return ranges.values_at(parameters, ends[0][1][None], uniform=True)[0], is_settled

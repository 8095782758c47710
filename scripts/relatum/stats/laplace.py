"""Fit a mixed logistic regression by the Laplace approximation, as `glmer` does.

The library `glmm` does so wherever it can. It knows only one correlated term for a group, with an
intercept and with slopes that are fixed terms too. `_Likelihood` takes any other, such as `||`.
"""

import warnings
from typing import NamedTuple

import glmm
import numpy as np
import pandas as pd
import scipy  # which loads its slow parts only when they are used
from scipy import special

MOST_EFFECTS = 4000  # over all levels of all groups, since `_Likelihood` inverts their covariance


class Block(NamedTuple):
    """Random effects that are correlated with each other, and with no others."""

    levels: np.ndarray  # of its group, by row and numbered from 0
    matrix: np.ndarray  # by row and effect


class Problem(NamedTuple):
    """Each row stands for some trials that are alike."""

    successes: np.ndarray
    trials: np.ndarray
    fixed: np.ndarray  # by row and coefficient
    blocks: list[Block]


class Solution(NamedTuple):
    """The maximum of the likelihood."""

    estimates: np.ndarray
    covariance: np.ndarray  # of the estimates
    spreads: list[np.ndarray]  # the covariance of each block's effects
    log_likelihood: float  # of single trials, as lme4 gives it


def solve(problem: Problem) -> Solution | str:
    """Or why there is none."""
    if formula := _for_library(problem):
        found = _by_library(problem, formula)
    elif len((likelihood := _Likelihood(problem)).mode) > MOST_EFFECTS:
        return (
            f"its groups' levels have over {MOST_EFFECTS:,} random effects, which only terms like "
            "`x + (1 + x | group)` may"
        )
    else:
        found = likelihood.maximum()
    if (
        found
        and np.isfinite(found.covariance).all()
        and scipy.linalg.eigvalsh(found.covariance)[0] > 0
    ):
        return found
    return "the search did not converge"


def _for_library(problem: Problem) -> str:
    """The right side of the formula in our own names, if the library can fit it."""
    names = {it.tobytes(): f"x{i}" for i, it in enumerate(problem.fixed.T)}
    ones = np.ones(len(problem.trials)).tobytes()
    terms = [name for column, name in names.items() if column != ones]
    for number, block in enumerate(problem.blocks):
        first, *others = (it.tobytes() for it in block.matrix.T)
        if first != ones or not all(it in names and it != ones for it in others):
            return ""
        terms.append(f"({' + '.join(['1', *(names[it] for it in others)])} | g{number})")
    return " + ".join(terms if next(iter(names)) == ones else ["0", *terms])


def _by_library(problem: Problem, formula: str) -> Solution | None:
    yes, trials, fixed, blocks = problem
    data = {"yes": yes, "no": trials - yes} | {f"x{i}": it for i, it in enumerate(fixed.T)}
    groups = {f"g{i}": pd.Categorical(it.levels) for i, it in enumerate(blocks)}
    with warnings.catch_warnings(action="ignore", category=glmm.DiagnosticWarning):
        found = glmm.fit(data | groups, f"cbind(yes, no) ~ {formula}", "binomial")
    if not found.converged:
        return None
    order = [name for name, _ in found.re_groups]
    with np.errstate(invalid="ignore"):  # an SD of 0 has no correlation
        pairs = [found.stddev_corr(order.index(it)) for it in groups]
    spreads = [np.outer(sds, sds) * np.nan_to_num(correlations) for sds, correlations in pairs]
    orders = special.gammaln([trials + 1, yes + 1, trials - yes + 1]).sum(1) @ [1, -1, -1]
    return Solution(found.beta, found.vcov, spreads, found.loglik - orders)


class _Likelihood:
    """A point has the coefficients, and then the Cholesky root of each block's covariance. Those
    turn standard normal effects, which are taken at their mode, into a group's own."""

    def __init__(self, problem: Problem) -> None:
        self.yes, self.trials, fixed, blocks = problem
        # The search is over orthogonal columns. A number far from 0 is otherwise much like 1.
        self.back = np.linalg.inv(np.linalg.qr(fixed, "r")) * np.sqrt(len(fixed))
        self.fixed = fixed @ self.back
        self.sizes = [it.matrix.shape[1] for it in blocks]
        self.is_free = scipy.linalg.block_diag(*(np.tri(it) for it in self.sizes)) > 0
        self.random = np.hstack([it.matrix for it in blocks])
        levels = np.repeat([it.levels for it in blocks], self.sizes, 0).T
        counts = levels.max(0) + 1
        self.places = levels + counts.cumsum() - counts  # of each row's effects, among all
        self.mode = np.zeros(counts.sum())

    def _root(self, point: np.ndarray) -> np.ndarray:
        root = np.zeros(self.is_free.shape)
        root[self.is_free] = point[self.fixed.shape[1] :]
        return root

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log likelihood, and its gradient."""
        offsets, places = self.fixed @ point[: self.fixed.shape[1]], self.places
        loadings = self.random @ self._root(point)
        starts = np.arange(0, places.size + 1, places.shape[1])
        design = scipy.sparse.csr_array((loadings.ravel(), places.ravel(), starts))
        unit = scipy.sparse.eye_array(len(self.mode))

        def loss(mode: np.ndarray) -> float:
            odds = offsets + design @ mode
            return self.trials @ np.logaddexp(0, odds) - self.yes @ odds + mode @ mode / 2

        for _ in range(100):  # Newton's steps to the mode, halved where they overshoot
            chances = special.expit(offsets + design @ self.mode)
            gaps, weights = self.yes - self.trials * chances, self.trials * chances * (1 - chances)
            curvature = scipy.sparse.linalg.splu((unit + (design.T * weights) @ design).tocsc())
            step, before = curvature.solve(design.T @ gaps - self.mode), loss(self.mode)
            if abs(step).max() < 1e-10:
                break
            while loss(self.mode + step) > before * (1 + 1e-12):
                step /= 2
            self.mode += step
        # The log determinant changes with the loadings, with the weights, and so with the mode.
        inverse = curvature.solve(unit.toarray())
        pulls = np.einsum("njk,nk->nj", inverse[places[..., None], places[:, None]], loadings)
        of_weights = weights * (0.5 - chances) * (pulls * loadings).sum(1)
        of_mode = inverse @ (design.T @ of_weights)
        of_odds = of_weights - gaps - weights * (design @ of_mode)
        of_loadings = of_odds * self.mode[places].T + weights * pulls.T + gaps * of_mode[places].T
        gradient = np.r_[of_odds @ self.fixed, (of_loadings @ self.random).T[self.is_free]]
        return before + np.log(abs(curvature.U.diagonal())).sum() / 2, gradient

    def maximum(self) -> Solution | None:
        """The covariance allows for the uncertainty of the roots too, as in lme4."""
        count = self.fixed.shape[1]
        start = np.r_[np.zeros(count), np.eye(len(self.is_free))[self.is_free] / 2]
        found = scipy.optimize.minimize(self, start, jac=True, method="BFGS")
        hessian = scipy.optimize.approx_fprime(found.x, lambda it: self(it)[1], 1e-5)
        # Some directions of the roots may be flat, as in `(1 | g) + (0 + factor | g)`.
        inverse = np.linalg.inv(
            (hessian + hessian.T) / 2 + np.diag(1e-3 * (np.arange(len(start)) >= count))
        )
        if not abs(found.jac @ inverse @ found.jac) < 1e-6:
            return None
        root = self._root(found.x)
        root[abs(root) < 1e-4] = 0  # lme4's mark of a singular fit
        ends = np.cumsum(self.sizes)[:-1]
        spreads = [rows @ rows.T for rows in np.split(root, ends)]
        covariance = self.back @ inverse[:count, :count] @ self.back.T
        return Solution(self.back @ found.x[:count], covariance, spreads, -found.fun)

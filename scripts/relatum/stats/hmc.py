"""Hamiltonian Monte Carlo, with all chains in one array so that numpy takes them at once.

Such moves seldom leave a mode. So chains can also try jumps, to wherever any of them has been.
"""

import math
from collections import deque
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from relatum.stats import importance

# From positions by chain, to their log densities and the gradients of those.
Density = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

ACCEPTED = 0.8  # the share of glides that the step size aims at
PATH, MOST_STEPS = 2.0, 12  # a glide is about so many posterior SDs long
ROUGH = 0.6  # a step size under which jumps are worth trying from the start
TRIES, FEW_TRIES = 6, 2  # places among which a whole jump chooses if those go well, and any other
WELL, GLIDE_EVERY = 0.25, 3  # if this share of whole jumps succeed, only some moves also glide
REMEMBERED = 1000  # the latest moves, to which jumps are fitted


class Chains:
    """Chains with a common step size and metric. They keep these when their density changes."""

    def __init__(
        self, positions: np.ndarray, scale: float, blocks: list[slice], rng: Generator
    ) -> None:
        """`scale` is a guess at the posterior SDs. `blocks` of coordinates may jump alone."""
        self.positions, self.blocks, self.rng, self.step = positions, blocks, rng, 0.3
        self.root = scale * np.eye(positions.shape[1])  # of the covariance that the metric assumes
        self.jumps: list[tuple[slice, importance.Proposal]] = []  # the first is of all coordinates
        self._visited: deque[np.ndarray] = deque(maxlen=REMEMBERED)
        self._successes = [0.0]  # of that first jump

    @property
    def jump_well(self) -> bool:
        return sum(self._successes) / len(self._successes) >= WELL

    def warm_up(self, density: Density, *windows: int) -> np.ndarray:
        """Tune after each window of so many moves. Returns the draws of the last."""
        for window in windows:
            draws, gradients = self._run(density, window, tune=True)
            self.root = _metric(draws[window // 3 :], gradients[window // 3 :])
        self._visited = deque(draws[window // 3 :], REMEMBERED)
        return self._run(density, 12, tune=True)[0]

    def learn_jumps(self) -> None:
        """A jump redraws coordinates from a mixture that is fitted to the chains' past."""
        flat = np.vstack([*self._visited][:: 1 + len(self._visited) // 256])
        self._successes = [1.0]
        even = np.full(len(flat), 1 / len(flat))
        self.jumps = [
            (it, importance.fitted(flat[:, it], even, self.rng))
            for it in (slice(None), *self.blocks)
        ]

    def sample(self, density: Density, moves: int) -> np.ndarray:
        """By move, chain and coordinate."""
        return self._run(density, moves)[0]

    def _run(self, density: Density, moves: int, tune: bool = False) -> tuple[np.ndarray, ...]:
        self._state: tuple[np.ndarray, ...] = self.positions, *density(self.positions)
        draws, gradients = np.empty((2, moves, *self.positions.shape))
        for move in range(moves):
            with np.errstate(all="ignore"):  # a path that diverges is refused
                if tune:
                    accepted = self._glide(density)
                    self.step *= math.exp(2 * (accepted - ACCEPTED) / math.sqrt(1 + move))
                else:
                    self._move(density, move)
            draws[move], _, gradients[move] = self._state
        self.positions = self._state[0]
        self._visited.extend(draws)
        return draws, gradients

    def _move(self, density: Density, number: int) -> None:
        """A jump's tries are one batch, so where they succeed they cost far less than a glide."""
        if not self.jump_well or number % GLIDE_EVERY == 0:
            self._glide(density)
        if self.jump_well:
            self._successes.append(self._jump(density, *self.jumps[0], TRIES))
        if self.jumps:
            self._jump(density, *self.jumps[self.rng.integers(len(self.jumps))], FEW_TRIES)

    def _glide(self, density: Density) -> float:
        """Steps vary, so that a chain in a narrow part of the posterior still moves. Returns the
        mean chance that a glide is accepted."""
        there, height, slope = self._state
        step = self.step * self.rng.uniform(0.4, 1.4, (len(there), 1))
        momentum = first = self.rng.standard_normal(there.shape)
        for _ in range(min(math.ceil(PATH / self.step), MOST_STEPS)):
            momentum = momentum + step / 2 * (slope @ self.root)
            there = there + step * (momentum @ self.root.T)
            height, slope = density(there)
            momentum = momentum + step / 2 * (slope @ self.root)
        gain = height - self._state[1] + (first**2 - momentum**2).sum(1) / 2
        chance = np.nan_to_num(np.exp(np.minimum(gain, 0)))
        moved = self.rng.random(len(chance)) < chance
        pairs = zip((there, height, slope), self._state, strict=True)
        self._state = tuple(np.where(moved, new.T, old.T).T for new, old in pairs)
        return chance.mean()

    def _jump(
        self, density: Density, block: slice, proposal: importance.Proposal, tries: int
    ) -> float:
        """Each chain chooses among its place and some tries, by their importance weights (iterated
        sampling importance resampling). Returns the share of chains that moved."""
        chains, there = len(self.positions), np.tile(self._state[0], (tries, 1))
        there[:, block] = self.rng.permutation(proposal.draw_logits(len(there), self.rng))
        pairs = zip(self._state, (there, *density(there)), strict=True)
        places, heights, slopes = map(np.concatenate, pairs)
        logs = heights - proposal.log_density(places[:, block])
        scores = np.where(np.isfinite(logs), logs, -np.inf) + self.rng.gumbel(size=len(logs))
        best = scores.reshape(-1, chains).argmax(0)
        chosen = best * chains + np.arange(chains)
        self._state = places[chosen], heights[chosen], slopes[chosen]
        return float(np.mean(best > 0))


def _metric(draws: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    """The root of the geometric mean of the draws' covariance and the inverse of their gradients'.
    For a normal posterior that is exact after very few draws."""
    draws, gradients = (it.reshape(-1, it.shape[-1]) for it in (draws, gradients))
    scale = np.sqrt((draws.std(0) + 1e-6) / (gradients.std(0) + 1e-6))
    ridge = np.eye(len(scale)) * len(scale) / len(draws)
    spread, steepness = (np.cov(it.T) + ridge for it in (draws / scale, gradients * scale))
    root = np.linalg.cholesky(spread)
    values, vectors = np.linalg.eigh(root.T @ steepness @ root)
    return scale[:, None] * (root @ vectors) * values**-0.25


def _normal_scores(draws: np.ndarray) -> np.ndarray:
    """Of each coordinate's ranks. Equal draws, where a chain stayed, have the mean of theirs."""
    flat = draws.reshape(-1, draws.shape[-1])
    places = (np.arange(2, 2 * len(flat) + 1) / 2 - 3 / 8) / (len(flat) + 1 / 4)  # by half a rank
    scores, found = np.array([*map(NormalDist().inv_cdf, places.tolist())]), np.empty_like(flat)
    for column, values in enumerate(flat.T):
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        found[:, column] = scores[2 * counts.cumsum() - counts - 1][which]
    return found.reshape(draws.shape)


def mixing(draws: np.ndarray) -> tuple[float, float]:
    """Over all coordinates, the least bulk effective sample size and the largest split R-hat, both
    of normal scores (Vehtari et al. 2021)."""
    length = len(draws) // 2
    halves = _normal_scores(np.concatenate([draws[:length], draws[-length:]], axis=1))
    within = halves.var(0, ddof=1).mean(0) + 1e-300
    total = within * (length - 1) / length + halves.mean(0).var(0, ddof=1)
    spectrum = abs(np.fft.rfft(halves - halves.mean(0), 2 * length, axis=0)) ** 2
    covariances = np.fft.irfft(spectrum, axis=0)[: length // 2 * 2].mean(1) / length
    correlations = 1 - (within - covariances) / total
    pairs = np.minimum.accumulate(correlations[::2] + correlations[1::2]).clip(0)  # Geyer's rule
    time = np.maximum(2 * pairs.sum(0) - 1, 0.5)
    return float(length * halves.shape[1] / time.max()), float(np.sqrt(total / within).max())

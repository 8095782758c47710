"""Hamiltonian Monte Carlo, with all chains in one array so that numpy takes them at once.

Such moves seldom leave a mode. So chains can also try jumps, to wherever any of them has been.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from relatum.stats import importance

# From positions by chain, to their log densities and the gradients of those.
Density = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

ACCEPTED = 0.8  # the share of moves that the step size aims at
PATH, MOST_STEPS = 2.0, 12  # a move is about so many posterior SDs long


class Chains:
    """Chains with a common step size and metric. They keep these when their density changes."""

    def __init__(self, positions: np.ndarray, scale: float, rng: Generator) -> None:
        """`scale` is a guess at the posterior SDs."""
        self.positions, self.rng, self.step = positions, rng, 0.3
        self.root = scale * np.eye(positions.shape[1])  # of the covariance that the metric assumes
        self.jumps: list[tuple[slice, importance.Proposal]] = []

    def warm_up(self, density: Density, *windows: int) -> np.ndarray:
        """Tune after each window of so many moves. Returns the draws of the last."""
        for window in windows:
            draws, gradients = self._run(density, window, tune=True)
            self.root = _metric(draws[window // 3 :], gradients[window // 3 :])
        return self._run(density, 12, tune=True)[0]

    def learn_jumps(self, draws: np.ndarray, blocks: list[slice]) -> None:
        """A jump redraws one block of coordinates, from a mixture that is fitted to these draws."""
        flat = draws.reshape(-1, draws.shape[2])[:: 1 + len(draws) // 256]
        even = np.full(len(flat), 1 / len(flat))
        self.jumps = [(it, importance.fitted(flat[:, it], even, self.rng)) for it in blocks]

    def sample(self, density: Density, moves: int) -> np.ndarray:
        """By move, chain and coordinate."""
        return self._run(density, moves)[0]

    def _run(self, density: Density, moves: int, tune: bool = False) -> tuple[np.ndarray, ...]:
        self._state: tuple[np.ndarray, ...] = self.positions, *density(self.positions)
        draws, gradients = np.empty((2, moves, *self.positions.shape))
        for move in range(moves):
            with np.errstate(all="ignore"):  # a path that diverges is refused
                accepted = self._glide(density)
                if self.jumps:
                    self._jump(density, *self.jumps[move % len(self.jumps)])
            draws[move], _, gradients[move] = self._state
            if tune:
                self.step *= math.exp(2 * (accepted - ACCEPTED) / math.sqrt(1 + move))
        self.positions = self._state[0]
        return draws, gradients

    def _glide(self, density: Density) -> float:
        """Steps vary, so that a chain in a narrow part of the posterior still moves."""
        there, height, slope = self._state
        step = self.step * self.rng.uniform(0.4, 1.4, (len(there), 1))
        momentum = first = self.rng.standard_normal(there.shape)
        for _ in range(min(math.ceil(PATH / self.step), MOST_STEPS)):
            momentum = momentum + step / 2 * (slope @ self.root)
            there = there + step * (momentum @ self.root.T)
            height, slope = density(there)
            momentum = momentum + step / 2 * (slope @ self.root)
        return self._decide((there, height, slope), (first**2 - momentum**2).sum(1) / 2)

    def _jump(self, density: Density, block: slice, proposal: importance.Proposal) -> None:
        here, there = self._state[0], self._state[0].copy()
        there[:, block] = self.rng.permutation(proposal.draw_logits(len(here), self.rng))
        back, forth = np.split(proposal.log_density(np.vstack([here, there])[:, block]), 2)
        self._decide((there, *density(there)), back - forth)

    def _decide(self, proposed: tuple[np.ndarray, ...], correction: np.ndarray) -> float:
        """The Metropolis-Hastings step. Returns the mean chance of a move."""
        chance = np.nan_to_num(np.exp(np.minimum(proposed[1] - self._state[1] + correction, 0)))
        moved = self.rng.random(len(chance)) < chance
        pairs = zip(proposed, self._state, strict=True)
        self._state = tuple(np.where(moved, new.T, old.T).T for new, old in pairs)
        return chance.mean()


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


def mixing(draws: np.ndarray) -> tuple[float, float]:
    """Over all coordinates, the least effective sample size and the largest split R-hat (Gelman et
    al. 2013, chapter 11)."""
    length = len(draws) // 2
    halves = np.concatenate([draws[:length], draws[-length:]], axis=1)
    within = halves.var(0, ddof=1).mean(0) + 1e-300
    total = within * (length - 1) / length + halves.mean(0).var(0, ddof=1)
    spectrum = abs(np.fft.rfft(halves - halves.mean(0), 2 * length, axis=0)) ** 2
    covariances = np.fft.irfft(spectrum, axis=0)[: length // 2 * 2].mean(1) / length
    correlations = 1 - (within - covariances) / total
    pairs = np.minimum.accumulate(correlations[::2] + correlations[1::2]).clip(0)  # Geyer's rule
    time = np.maximum(2 * pairs.sum(0) - 1, 0.5)
    return float(length * halves.shape[1] / time.max()), float(np.sqrt(total / within).max())

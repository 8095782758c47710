"""Sample the hierarchical model, with longer chains and further draws until the result holds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.random import Generator

from relatum.stats import hmc
from relatum.stats.hierarchy.density import RULED_OUT, Marginal, Population, Posterior, log_normals
from relatum.stats.hierarchy.pools import OfLogits, Pool, Precision, broad, precision
from relatum.stats.importance import log_sum_exp

CHAINS, MOVES, MOST_MOVES = 8, 100, 3200
SIZE, GROWTH, ROUNDS = 128, 4, 3  # of a pool in the sampler. Half is the effective size wanted
AIMINGS, AIMED_AT = 5, 32  # rounds of warming up at most, and the positions that draws aim at
ENOUGH, LEAST, MOST_R_HAT = 400, 100, 1.05  # effective draws: sought, and needed at the cap
NOISY = 0.25  # the most of an estimate's precision that may be noise in the pools
POOR, FEW_POOR = 20, 0.1  # a person's effective draws, and the share of people who may have fewer
KEPT = 2000


@dataclass
class Candidate:
    """A model. Its pools are replaced as more is drawn, and are None for someone it failed on."""

    population: Population
    pools: list[Pool | None]
    log_likelihood: Callable[[int, np.ndarray], np.ndarray] | None = None  # of a person's logits
    most: int = 0  # runs of it for one person
    start: np.ndarray | None = None  # positions that suit it

    def aims(self, positions: np.ndarray | None) -> list[OfLogits]:
        """By person, the log density of her logits over these positions, or else a broad one."""
        if positions is None:
            return [broad] * len(self.pools)
        means, log_sds = self.population.normals(positions)

        def aim(own: np.ndarray, logits: np.ndarray) -> np.ndarray:
            return log_sum_exp(log_normals(logits, own, log_sds))

        return [partial(aim, own) for own in means]

    def marginal(self, aims: list[OfLogits], size: int, rng: Generator) -> Marginal | np.ndarray:
        if not (d := self.population.dimensions):
            return np.array([it.log_weights[0] if it else RULED_OUT for it in self.pools])
        nothing = np.zeros((size, d)), np.full(size, RULED_OUT)
        pairs = zip(self.pools, aims, strict=True)
        thinned = [pool.thinned(aim, size, rng) if pool else nothing for pool, aim in pairs]
        return Marginal(self.population, *map(np.array, zip(*thinned, strict=True)))

    def draw_more(self, aims: list[OfLogits], wanted: np.ndarray, rng: Generator) -> np.ndarray:
        """For those whose pools fall short. Returns whose were replaced."""
        before = list(self.pools)
        for person, pool in enumerate(before):
            if pool and self.log_likelihood and self.population.dimensions:
                own = partial(self.log_likelihood, person)
                self.pools[person] = pool.redrawn(own, aims[person], wanted[person], self.most, rng)
        return np.array([old is not new for old, new in zip(before, self.pools, strict=True)])

    def effective_sizes(self, aims: list[OfLogits]) -> np.ndarray:
        if not self.population.dimensions:
            return np.where([it is None for it in self.pools], 0, np.inf)
        pairs = zip(self.pools, aims, strict=True)
        return np.array([pool.effective_size(aim) if pool else 0 for pool, aim in pairs])


@dataclass
class Fit:
    """Draws from the posterior, and whether they hold."""

    positions: list[np.ndarray]  # by model and draw
    noises: list[np.ndarray]  # by model and coefficient: the part of its precision that is noise
    shares: np.ndarray  # by draw, condition and model
    counts: np.ndarray  # of followers, likewise
    follows: np.ndarray  # by person and model: the probability that she does
    is_poor: np.ndarray  # by person: whether her draws are too few
    ess: float = np.inf
    r_hat: float = 1.0
    noise: float = 0.0  # of the shares
    status: str = field(init=False)

    def __post_init__(self) -> None:
        is_mixed = self.ess >= LEAST and self.r_hat <= MOST_R_HAT
        has_draws = self.noise <= NOISY and not _too_many(self.is_poor)
        self.status = "few_draws" if not has_draws else "ok" if is_mixed else "unsettled"


def _too_many(is_poor: np.ndarray) -> bool:
    """One person is never too many, unless she is alone."""
    return bool(is_poor.all() or is_poor.sum() > max(FEW_POOR * len(is_poor), 1))


class _Sampler:
    """The chains, their latest draws, and the pools that are thinned to suit those."""

    def __init__(self, models: list[Candidate], conditions: np.ndarray, rng: Generator) -> None:
        self.models, self.conditions, self.rng = models, conditions, rng
        self.sizes = np.full(len(models), SIZE)
        self.aims = [it.aims(it.start) for it in models]
        self._thin()
        count = CHAINS if len(self.posterior.prior_sd) else 4 * CHAINS  # shares alone are cheap
        starts = [self._start(it, count) for it in models]
        starts.append(rng.normal(0, 0.7, (count, self.posterior.n_shares)))
        positions = np.hstack(starts)
        blocks = [it for it in self.posterior.slices if 0 < it.stop - it.start < positions.shape[1]]
        self.chains = hmc.Chains(positions, (1 + len(conditions)) ** -0.5, blocks, rng)
        self.draws = self.chains.warm_up(self.posterior, 15, 20)

    def _start(self, model: Candidate, count: int) -> np.ndarray:
        """Half start with the prior's spread between people, so that the model can shed those whom
        it only stretches to cover."""
        mean, spreads = model.population.prior_mean, -model.population.dimensions
        if model.start is None:
            return self.rng.normal(
                mean, model.population.prior_sd.clip(max=0.5), (count, len(mean))
            )
        found = model.start[self.rng.choice(len(model.start), count)]
        found[::2, spreads:] = np.minimum(found[::2, spreads:], mean[spreads:])
        return found

    def _thin(self) -> None:
        trios = zip(self.models, self.aims, self.sizes, strict=True)
        marginals = [model.marginal(aims, size, self.rng) for model, aims, size in trios]
        self.posterior = Posterior(marginals, self.conditions)

    def _some(self, count: int) -> np.ndarray:
        flat = self.draws.reshape(-1, self.draws.shape[2])
        return flat[self.rng.permutation(len(flat))[:count]]

    def _aim(self) -> np.ndarray:
        """At the latest draws. Returns, by model and person, how much her pool matters."""
        some = self._some(AIMED_AT)
        pairs = zip(self.models, self.posterior.slices, strict=True)
        self.aims = [
            it.aims(some[:, own] if it.population.dimensions else None) for it, own in pairs
        ]
        return np.sqrt(self.posterior.people(some)[1].mean(2))

    def _draw_more(self) -> np.ndarray:
        """Returns, by person, whether any of her pools was replaced."""
        wanted = self._aim() * self.sizes[:, None] / 2
        trios = zip(self.models, self.aims, wanted, strict=True)
        return np.any([it.draw_more(aims, own, self.rng) for it, aims, own in trios], 0)

    def warm_up(self) -> None:
        """By turns the chains find the populations, and the pools are drawn where those lie."""
        for _ in range(AIMINGS):
            replaced = self._draw_more()
            self._thin()
            if not self.chains.jump_well:
                self.draws = self.chains.warm_up(self.posterior, 25)
            if self.chains.jumps or self.chains.step < hmc.ROUGH:
                self.chains.learn_jumps()
                self.draws = self.chains.sample(self.posterior, 20)
                self.chains.learn_jumps()
            if replaced.mean() < 0.25:
                break

    def _noise(self, is_poor: np.ndarray) -> list[Precision]:
        """For each model's coefficients, and last for the shares."""
        some, posterior = self._some(256), self.posterior
        halves = np.array([posterior.half(it).people(some)[0][~is_poor] for it in (False, True)])
        pairs = zip(self.models, posterior.slices, strict=True)
        own = [some[:, where][:, : it.population.predictors.shape[2]] for it, where in pairs]
        shares = posterior.shares(some).reshape(-1, len(some)).T
        return [precision(halves, values) for values in (*own, shares)]

    def _poor(self) -> np.ndarray:
        needed = self._aim() * POOR
        sizes = [it.effective_sizes(aims) for it, aims in zip(self.models, self.aims, strict=True)]
        return ((np.array(sizes) < needed) | (np.array(sizes) == 0)).any(0)

    def run(self) -> Fit:
        """Pools are judged on mixed chains, since a short one overrates whatever it lingers on."""
        for rounds_left in reversed(range(ROUNDS)):
            self.warm_up()
            self.draws = self.chains.sample(self.posterior, MOVES)
            is_poor = self._poor()
            if _too_many(is_poor) and rounds_left and self._draw_more().any():
                continue
            if _too_many(is_poor) or not self._mixes():
                break
            noises = self._noise(is_poor)
            if not (rounds_left and (is_noisy := self._needs_more(noises)).any()):
                return self._summary(is_poor, noises)
            self.sizes[is_noisy] *= GROWTH
        return self._summary(is_poor, self._noise(is_poor))

    def _mixes(self) -> bool:
        """Lengthen the chains until they have. Short ones that disagree lose their first half."""
        moves = len(self.draws)
        while not _is_ample(*(found := hmc.mixing(self.draws))) and moves < MOST_MOVES:
            self.chains.learn_jumps()
            more = self.chains.sample(self.posterior, min(moves // 2, MOST_MOVES - moves))
            was_early = found[1] > 1.1 and moves < 4 * MOVES
            kept = self.draws[was_early * len(self.draws) // 2 :]
            self.draws, moves = np.concatenate([kept, more]), moves + len(more)
        return _is_ample(*found)

    def _needs_more(self, noises: list[Precision]) -> np.ndarray:
        """By model. No draws are spent on a coefficient of which the data show next to nothing."""
        *own, of_shares = noises
        is_noisy = [((it.noise > NOISY) & (it.real > it.noise)).any() for it in own]
        return np.array(is_noisy) | (of_shares.noise.max() > NOISY)

    def _summary(self, is_poor: np.ndarray, precisions: list[Precision]) -> Fit:
        *noises, of_shares = (it.noise for it in precisions)
        kept, posterior, counts = self._some(KEPT), self.posterior, []
        follows = np.zeros((len(self.models), len(is_poor)))
        for some in np.array_split(kept, len(kept) // 64):
            chances = (
                posterior.people(some)[1] if posterior.n_shares else np.ones((1, 1, len(some)))
            )
            follows += chances.sum(2) / len(kept)
            drawn = (chances.cumsum(0)[:-1] < self.rng.random((len(is_poor), len(some)))).sum(0)
            counts.append(posterior.members @ (drawn == np.arange(len(chances))[:, None, None]))
        own = [kept[:, it] for it in posterior.slices]
        shares, followers = posterior.shares(kept).T, np.concatenate(counts, 2).T
        diagnostics = *hmc.mixing(self.draws), of_shares.max()
        return Fit(own, noises, shares, followers, follows.T, is_poor, *diagnostics)


def _is_ample(ess: float, r_hat: float) -> bool:
    return ess >= ENOUGH and r_hat <= MOST_R_HAT


def fit(models: list[Candidate], conditions: np.ndarray, rng: Generator) -> Fit:
    """`conditions` has each person's, numbered from 0."""
    if len(models) > 1 or models[0].population.dimensions:
        return _Sampler(models, conditions, rng).run()
    return sole(conditions)


def sole(conditions: np.ndarray) -> Fit:
    """The shares of a single model, which has everyone."""
    counts, people = np.bincount(conditions)[None, :, None], len(conditions)
    nothing = [np.empty((1, 0))], [np.empty(0)]
    return Fit(*nothing, counts / counts, counts, np.ones((people, 1)), conditions < 0)


def select(log_evidence: np.ndarray, rng: Generator) -> Fit:
    """Random-effects selection (Stephan et al. 2009): the case where no model has a population.
    The evidence is by person and model, and -inf rules a model out."""
    relative = np.maximum(log_evidence - log_evidence.max(1, keepdims=True), RULED_OUT)
    nothing = Population.without_parameters(len(relative))
    pools = ([Pool(np.empty((1, 0)), it) for it in own] for own in relative.T[..., None])
    return fit([Candidate(nothing, [*own]) for own in pools], np.zeros(len(relative), int), rng)

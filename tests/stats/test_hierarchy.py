"""The hierarchical model's sampler, against closed forms, quadrature and ArviZ."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy import special, stats

from relatum.stats import hmc
from relatum.stats.hierarchy import fitting, shares
from relatum.stats.hierarchy.density import Marginal, Population, Posterior
from relatum.stats.hierarchy.fitting import Candidate
from relatum.stats.hierarchy.pools import Pool
from relatum.stats.intervals import posterior_summary

GRID = (np.arange(4000) + 0.5) / 4000


def test_mixing_is_judged_as_arviz_judges_it():
    """With heavy tails, and with ties, as where a chain stays."""
    draws = default_rng(0).standard_normal((400, 8, 1))
    for move in range(1, 400):
        draws[move] += 0.8 * draws[move - 1]
    draws = draws.round(1) ** 3
    ess, r_hat = hmc.mixing(draws)
    assert ess == pytest.approx(array_stats.ess(draws[..., 0].T, method="bulk"), rel=0.05)
    assert r_hat == pytest.approx(array_stats.rhat(draws[..., 0].T, method="z_scale"))


@pytest.mark.parametrize("well", [0.25, 2], ids=["of everything", "of a block"])
def test_jumps_give_two_distant_modes_their_weights(monkeypatch, well):
    monkeypatch.setattr(hmc, "WELL", well)

    def density(x):
        x, y = np.hsplit(x, 2)
        logs = np.log([0.8, 0.2]) - ((x - [-3, 3]) ** 2 + y**2) / 2 / 0.3**2
        pull = (special.softmax(logs, 1) * ([-3, 3] - x)).sum(1, keepdims=True)
        return special.logsumexp(logs, 1), np.c_[pull, -y] / 0.3**2

    chains = hmc.Chains(np.tile([[-3.0, 0], [3, 0]], (4, 1)), 0.6, [slice(0, 1)], default_rng(0))
    stuck = chains.sample(density, 50)
    assert hmc.mixing(stuck)[1] > 1.5
    chains.learn_jumps()
    x, y = chains.sample(density, 400).T
    assert [(x < 0).mean(), y.std()] == pytest.approx([0.8, 0.3], abs=0.04)


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_the_gradient_is_that_of_the_density(seed):
    rng = default_rng(seed)
    population = Population(rng.normal(size=(7, 2, 3)), np.zeros(5), np.ones(5))
    marginal = Marginal(population, rng.normal(size=(7, 16, 2)), rng.normal(size=(7, 16)))
    posterior = Posterior([rng.normal(size=7), marginal], np.arange(7) % 2)
    here, steps = rng.normal(0, 0.3, (1, 9)), 0.003 * np.eye(9)
    slopes = (posterior(here + steps)[0] - posterior(here - steps)[0]) / 0.006
    np.testing.assert_allclose(posterior(here)[1][0], slopes, atol=0.01, rtol=0.01)


@pytest.mark.parametrize("counts", [(30, 10, 0), (3, 0, 1, 50, 9, 0, 200, 2)])
def test_shares_of_decisive_evidence_are_dirichlet(counts):
    counts, models = np.array(counts), len(counts)
    found = fitting.select(np.where(np.eye(models), 0, -np.inf).repeat(counts, 0), default_rng(0))
    exact = stats.beta(1 + counts, counts.sum() + models - 1 - counts)
    expected = [exact.mean(), *exact.ppf([[0.025], [0.975]])]
    np.testing.assert_allclose(posterior_summary(found.shares[:, 0]), expected, atol=0.02)
    assert (found.counts == counts).all()


@given(st.integers(0, 400), st.integers(1, 40))
def test_exceedance_of_two_models_is_a_beta_tail(first, second):
    counts, posterior = np.array([[first, second]]), stats.beta(1 + first, 1 + second)
    equal, unequal = 0.5 ** (first + second), special.beta(1 + first, 1 + second)
    risk = equal / (equal + unequal)
    assert shares.omnibus_risk(counts) == pytest.approx(risk)
    protected = (1 - risk) * posterior.sf(0.5) + risk / 2
    assert shares.protected_exceedance(counts)[0] == pytest.approx(protected, abs=1e-3)


def test_shares_of_weak_evidence_match_quadrature():
    """Here the usual variational posterior has an interval half as wide."""
    evidence = np.c_[default_rng(0).normal(0.2, 0.7, 40), np.zeros(40)]
    found = fitting.select(evidence, default_rng(0))
    density = (np.exp(evidence) @ [GRID, 1 - GRID]).prod(0)
    ends = GRID[np.searchsorted(density.cumsum() / density.sum(), [0.025, 0.975])]
    np.testing.assert_allclose(posterior_summary(found.shares[:, 0, 0])[1:], ends, atol=0.03)
    counts = found.counts[:, 0]
    assert shares.exceedance(counts)[0] == pytest.approx(
        density[2000:].sum() / density.sum(), abs=0.02
    )
    assert shares.omnibus_risk(counts) == pytest.approx(
        1 / (1 + density.mean() / density[2000]), abs=0.02
    )


def measured(scores, error, draws=500, most=0):
    """A model whose logit is measured with a normal error, so that all has a closed form."""
    rng, pools = default_rng(1), []
    for score, count in zip(scores, np.broadcast_to(draws, len(scores)), strict=True):
        logits = rng.normal(0, 3, (count, 1))
        logs = stats.norm.logpdf(score, logits, error) - stats.norm.logpdf(logits, 0, 3)
        pools.append(Pool(logits, logs[:, 0] - np.log(count)))

    def log_likelihood(person, logits):
        return -(((scores[person] - logits[:, 0]) / error) ** 2) / 2 - np.log(error * 2.5066283)

    population = Population(np.ones((len(scores), 1, 1)), np.array([0, -0.5]), np.array([1.5, 0.6]))
    return Candidate(population, pools, log_likelihood, most)


def test_a_mixture_matches_quadrature_though_its_first_draws_are_far_too_few():
    """A third of the people follow a rival with no parameter, whose scores lie around 0."""
    rng = default_rng(0)
    scores = np.r_[rng.normal(1.5, 0.6, 30), rng.normal(0, 0.4, 15)]
    rival = stats.norm.logpdf(scores, 0, 0.4)
    fixed = Candidate(
        Population.without_parameters(45), [Pool(np.empty((1, 0)), it) for it in rival[:, None]]
    )
    found = fitting.fit([measured(scores, 0.4, 12, 10_000), fixed], np.zeros(45, int), rng)
    axes = np.linspace(0, 2.5, 50), np.linspace(-3, 1, 30), np.linspace(0.2, 0.99, 40)
    mean, log_sd, share = (it[..., None] for it in np.meshgrid(*axes, indexing="ij", sparse=True))
    own = stats.norm.pdf(scores, mean, np.hypot(np.exp(log_sd), 0.4))
    density = (share * own + (1 - share) * np.exp(rival)).prod(-1, keepdims=True)
    density *= stats.norm.pdf(mean, 0, 1.5) * stats.norm.pdf(log_sd, -0.5, 0.6)
    assert found.status == "ok"
    drawn = (*found.positions[0].T, found.shares[:, 0, 0])
    for values, draws in zip((mean, log_sd, share), drawn, strict=True):
        first, second = ((density * values**it).sum() / density.sum() for it in (1, 2))
        assert draws.mean() == pytest.approx(first, abs=0.3 * (sd := np.sqrt(second - first**2)))
        assert draws.std() == pytest.approx(sd, rel=0.15)


def test_a_pool_that_suits_a_narrow_population_has_no_false_peak_elsewhere():
    """Her score of 0 has an error of 1, so its probability under each population is normal."""
    model, means = measured(np.zeros(1), 1, 20_000), np.linspace(-2, 2, 9)
    marginal = model.marginal(model.aims(np.array([[0, np.log(0.2)]])), 2048, default_rng(0))
    found = marginal(np.c_[means, np.full(9, np.log(0.3))])[0][0]
    np.testing.assert_allclose(found, stats.norm.logpdf(0, means, np.hypot(1, 0.3)), atol=0.5)


@pytest.mark.parametrize(("poor", "status"), [(1, "ok"), (8, "few_draws")])
def test_at_the_cap_one_poor_estimate_is_borne_and_many_are_not(poor, status):
    scores, draws = default_rng(0).normal(1, 0.7, 16), np.where(np.arange(16) < poor, 3, 1000)
    found = fitting.fit([measured(scores, 0.4, draws)], np.zeros(16, int), default_rng(0))
    assert (found.status, found.is_poor.sum()) == (status, poor)


def test_chains_that_have_not_mixed_at_the_cap_give_no_result(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_MOVES", 200)
    monkeypatch.setattr(hmc, "PATH", 0.01)
    monkeypatch.setattr(hmc, "ACCEPTED", 1.5)  # so that steps shrink to nothing
    monkeypatch.setattr(hmc.Chains, "learn_jumps", lambda *_: None)
    found = fitting.fit([measured(np.ones(5), 0.4)], np.zeros(5, int), default_rng(0))
    assert found.status == "unsettled"


def test_at_the_cap_a_pool_is_not_replaced_by_a_worse_one():
    rng, pool = default_rng(0), measured(np.ones(1), 0.4).pools[0]

    def aim(logits):
        return -(logits**2).sum(1) / 2

    found = pool.redrawn(lambda logits: rng.normal(0, 10, len(logits)), aim, 200, 1000, rng)
    assert found.spent == 600 and found.effective_size(aim) == pool.effective_size(aim)

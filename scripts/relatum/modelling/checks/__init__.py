"""Posterior predictive checks: whether learners from a posterior behave as the people did."""

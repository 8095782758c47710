"""The likelihood of a person's choices, and ways to estimate parameters from it."""

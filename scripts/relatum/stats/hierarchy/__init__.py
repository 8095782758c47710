"""One hierarchical model: the shares of several models, and the population of each."""

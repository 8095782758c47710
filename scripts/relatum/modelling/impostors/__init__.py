"""Whether people who follow a rival model would have given the same winners."""

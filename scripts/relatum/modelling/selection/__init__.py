"""Which model wins, and whether to believe it."""

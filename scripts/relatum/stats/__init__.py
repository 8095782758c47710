"""Statistics that know nothing of either study."""

"""From an experiment to shards of seeded networks, and through their schedule."""

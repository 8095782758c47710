"""Step models: `start`, `choose` and `learn`, compiled into one loop over trials."""

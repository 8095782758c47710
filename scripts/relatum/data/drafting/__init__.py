"""A first config, guessed from an export."""

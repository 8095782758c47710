"""Stage 2: from any export to one trial table."""

"""Scores, exclusions, and the statistics of what participants did."""

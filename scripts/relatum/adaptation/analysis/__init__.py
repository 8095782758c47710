"""Pathways, thresholds and learning times, and the simplified model."""

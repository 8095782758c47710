"""Figures, the scorecard and the page, for any study."""

"""Simulated people, and what they tell: recovery and power."""

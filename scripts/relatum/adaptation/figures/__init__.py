"""The figures of study 1. Each function gives a figure and the table that it shows."""

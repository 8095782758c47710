"""The figures of this paper. Each function gives a figure and the table that it shows."""

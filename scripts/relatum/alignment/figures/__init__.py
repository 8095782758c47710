"""The figures of study 2. Each function gives a figure and the table that it shows."""

"""The experiment in a browser: its site, its server, and the way back to the trial table."""

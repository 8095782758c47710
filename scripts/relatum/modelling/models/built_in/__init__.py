"""The library of step models. Each is an example, and docs/models.md has its equations."""

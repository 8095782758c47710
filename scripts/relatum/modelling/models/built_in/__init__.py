"""The library of step models. docs/reference/models.md has their equations."""

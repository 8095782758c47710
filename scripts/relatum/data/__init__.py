"""The trial table, and the checks on files that users bring."""

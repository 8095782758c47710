"""The workflow's own steps as functions of tables in memory, for a notebook or a script."""

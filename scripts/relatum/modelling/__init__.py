"""Stage 4: models, their fits and evidence, and the checks on those."""

"""The config, and all that touches Snakemake."""

"""Where the studies meet each other, and Snakemake."""

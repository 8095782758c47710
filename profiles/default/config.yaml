# Snakemake loads this by itself. Its default scheduler solves an integer program over all ready
# jobs each time one ends, which for thousands of one-core jobs costs more than they do.
scheduler: greedy
scheduler-subsample: 50

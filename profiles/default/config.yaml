# Snakemake loads this by itself. Its default scheduler solves an integer program over all ready
# jobs each time one ends, which for thousands of one-core jobs costs more than they do.
scheduler: greedy
scheduler-subsample: 50

# So that the same command goes on after Ctrl-C.
rerun-incomplete: true

# All but `source-cache`, which Snakemake would keep in the home folder. That may be read-only.
shared-fs-usage:
  - persistence
  - input-output
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies

"""Stage 3: measures, exclusions and the statistics of what people did."""

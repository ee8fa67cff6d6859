"""Error rates, bounds, sampling experiments and other analyses of a classifier."""

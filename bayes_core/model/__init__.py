"""Gaussian distributions, the Bayes classifier, and fitting it to data."""

"""Multinomial logistic regression, on numpy alone."""

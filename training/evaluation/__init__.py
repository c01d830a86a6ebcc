"""Measuring a model on a dataset, as numbers and as plots."""

"""The hybrid paper's dataset, the recipes that train on it, and its experiments."""

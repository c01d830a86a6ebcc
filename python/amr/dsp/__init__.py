"""The detector and the parameter estimates, over NumPy arrays."""

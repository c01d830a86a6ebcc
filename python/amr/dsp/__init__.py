"""Parameter estimates from frames, in NumPy."""

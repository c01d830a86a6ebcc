"""The generator: modulations, impairments, and whole scenes with their truth."""

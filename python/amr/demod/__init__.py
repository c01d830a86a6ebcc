"""Blind demodulators, and what they measure. None of them is told the label."""

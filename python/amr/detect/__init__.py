"""The detector: a pyramid of spectrograms, the scene network that reads them, tracking and framing."""

"""Training the scene network on generated scenes."""

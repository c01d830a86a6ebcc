"""Running models on frames and pooling frames into verdicts."""

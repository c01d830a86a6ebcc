"""Dataset generators and readers, training recipes and evaluation."""

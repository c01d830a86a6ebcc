"""What `gr_amr bench` measures. Every speed stands beside a baseline from the same run."""

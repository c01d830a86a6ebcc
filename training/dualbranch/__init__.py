"""DualBranch semi-supervised training: two students that teach each other on the frames where they are stable."""

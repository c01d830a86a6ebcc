"""Small versions of benchmarks/endurance.py and benchmarks/kills.py, which hold most of the assertions."""

import endurance
import kills
import pytest


@pytest.fixture
def recording(tmp_path):
    return endurance.write_band(tmp_path / "band.cf32")


def test_four_classifiers_still_work_after_stops_locks_and_setters(recording, rng):
    assert min(endurance.cycles(recording, 10, rng)) > 0


def test_runs_over_one_file_give_the_same_results(recording, rng):
    assert endurance.repeats(recording, 5, rng) < 1e-4


@pytest.mark.parametrize("name", kills.TRIALS)
def test_a_kill_damages_nothing_and_training_resumes(tmp_path, rng, name):
    kills.TRIALS[name](tmp_path, 2, rng)
    assert not (tmp_path / "model.checkpoint").exists()

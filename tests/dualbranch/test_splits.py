import numpy as np
import pytest

from gnuradio.amr.errors import AmrError
from gnuradio.amr.training.dataset import Dataset
from gnuradio.amr.training.splits import by_class, choose_labelled, split_dataset


def cells_of(*sizes, **columns):
    """Two classes at each SNR."""
    cell = np.arange(len(sizes)).repeat(sizes)
    return Dataset(np.zeros((len(cell), 2, 1)), cell % 2, cell // 2, ["A", "B"], columns), cell


def test_parts_are_7_2_1_balanced_and_never_neighbours():
    dataset, cell = cells_of(100, 300, 200, 100)
    split = split_dataset(dataset)
    assert sorted(map(len, split.train)) == [69, 69, 139, 209]
    assert np.bincount(cell[split.validation]).tolist() == [19] * 4
    assert np.bincount(cell[split.test]).tolist() == [10] * 4
    for index in range(4):
        train, validation, test = (
            rows[cell[rows] == index] for rows in (np.concatenate(split.train), split.validation, split.test)
        )
        assert train.max() + 1 < validation.min()
        assert validation.max() + 1 < test.min()


def test_no_signal_is_in_two_parts():
    signal = np.arange(210) // 7
    split = split_dataset(cells_of(210, signal=signal)[0])
    parts = [set(signal[rows]) for rows in (split.train[0], split.validation, split.test)]
    assert sum(map(len, parts)) == len(set.union(*parts)) == 28


def test_n_counts_training_frames_of_each_class_at_each_snr():
    dataset, cell = cells_of(100, 300, 200, 100)
    split = split_dataset(dataset)
    first, second = (choose_labelled(split.train, 5, np.random.default_rng(seed)) for seed in (0, 1))
    assert np.bincount(cell[np.unique(first)]).tolist() == [5] * 4
    assert set(first) <= set(choose_labelled(split.train, None, np.random.default_rng(0)))
    assert set(first) != set(second)


def test_too_few_frames_are_refused():
    with pytest.raises(AmrError, match="B at 0 dB has 2 examples"):
        split_dataset(cells_of(50, 2)[0])
    with pytest.raises(AmrError, match="at most 34"):
        choose_labelled(split_dataset(cells_of(50, 60)[0]).train, 35, np.random.default_rng(0))


def test_labels_can_be_counted_for_each_class_from_some_snr_up(toy):
    groups = by_class(toy, np.concatenate(split_dataset(toy).train), least_snr=15)
    rows = choose_labelled(groups, 3, np.random.default_rng(0))
    assert toy.classes[rows].tolist() == np.arange(4).repeat(3).tolist() and set(toy.snr[rows]) == {20}

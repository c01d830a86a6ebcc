import numpy as np
import torch
from torch.nn import functional

from gnuradio.amr.training.adapt import protocols
from gnuradio.amr.training.adapt.foundation import centres, read_foundation, write_foundation
from gnuradio.amr.training.adapt.reach import MEMBER_OF_NONE, sort_unlabelled
from gnuradio.amr.training.adapt.signature_recipe import train
from gnuradio.amr.training.dataset import read_hdf5, write_dataset
from gnuradio.amr.training.field import examples


def test_the_shipped_signature_suits_the_shipped_field(rng):
    foundation = read_foundation()
    for label in ["FM", "QPSK", "OFDM", "chirp"]:
        signatures = foundation.read(torch.from_numpy(examples.make(label, 20, 3, rng).frames))[0]
        nearest = foundation.other_classes[(signatures @ centres(foundation.others).T).argmax(dim=1)]
        assert foundation.info.labels[nearest.mode().values] == label


def test_training_draws_a_protocols_recordings_together_and_survives_its_file(rng, tmp_path):
    parts = [protocols.make(family, 0, 1, rng) for family in ["3 tones", "2 by 4", "8 levels", "QPSK"]]
    for number, part in enumerate(parts):
        part.columns["signal"] += 10 * number
    write_dataset(tmp_path / "protocols.h5", parts)
    data = read_hdf5(tmp_path / "protocols.h5")
    write_foundation(tmp_path / "foundation", train(data, examples.make("FM", 20, 2, rng), 0, steps=30), "test")
    signatures = read_foundation(tmp_path / "foundation").read(torch.from_numpy(data.frames))[0]
    likeness = (signatures @ signatures.T).numpy()
    assert likeness[data.columns["signal"][:, None] == data.columns["signal"]].mean() > 0.8
    assert likeness[data.classes[:, None] != data.classes].mean() < 0.3


def test_a_label_fills_a_long_class_and_stops_at_the_gap():
    generator = torch.Generator().manual_seed(0)

    def arc(first, last, count):
        angles = torch.linspace(first, last, count)
        points = functional.pad(torch.stack([angles.cos(), angles.sin()], dim=1), (0, 6))
        return functional.normalize(points + 0.03 * torch.randn(count, 8, generator=generator))

    # The strangers are nearer to the labelled signal than the far end of its class is.
    unlabelled = torch.cat([arc(0, 1.1, 12), arc(-0.9, -0.8, 12)])
    sorting = sort_unlabelled(arc(0, 0, 1), torch.tensor([0]), unlabelled, torch.eye(8)[-1:], torch.arange(25))
    assert np.array_equal(sorting, [0] * 12 + [MEMBER_OF_NONE] * 12)

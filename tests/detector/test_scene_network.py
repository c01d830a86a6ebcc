from dataclasses import replace

import numpy as np
import pytest
import torch
from radio import noise, placed, psk

from gnuradio.amr.cli.main import main
from gnuradio.amr.detect.bands import find_bands
from gnuradio.amr.detect.features import features, mirrored
from gnuradio.amr.detect.history import History
from gnuradio.amr.detect.network import IS_NARROW, NOISE_FLOOR, OUTPUTS, REACHES, SIZES, SceneNetwork, read_network
from gnuradio.amr.detect.spectrogram import COLUMNS, Geometry, Spectrogram
from gnuradio.amr.training.detector import examples, recipe
from gnuradio.amr.training.detector.truth import targets
from gnuradio.amr.training.synth.air import Emission, band
from gnuradio.amr.training.synth.receiver import PLACES, Reception

COUNT = 100_000


def window(samples, level=0, index=0):
    history = History(512)
    history.stft.push(samples, 1 << 30)
    history.stft.finish()
    spectrogram = Spectrogram(history, Geometry.of(level, index, 512))
    spectrogram.advance()
    return spectrogram, history


@pytest.mark.parametrize(("level", "index"), [(0, 0), (1, 3), (2, 26)])
def test_a_tile_shows_a_tone_in_its_column_and_noise_at_its_power(rng, level, index):
    spectrogram, _ = window(noise(rng, 4 * COUNT) + placed(np.ones(4 * COUNT), 0.2012, 1, 0), level, index)
    mean = spectrogram.power().mean(axis=0)
    assert mean.argmax() + 0.5 == pytest.approx(spectrogram.geometry.column(0.2012), abs=0.6)
    assert np.median(mean) == pytest.approx(1, abs=0.06)


def test_a_channel_holds_the_samples_of_its_band(rng):
    sent = placed(psk(rng, COUNT, 20), 0.3, 1, 0)
    channel = window(sent + placed(psk(rng, COUNT, 20), -0.1, 1, 0))[1].channel(0.26, 0.34, 5000, 60_000, size=64)
    times = (channel.start + channel.step * np.arange(len(channel.samples))).astype(int)
    shift = np.exp(-2j * np.pi * (channel.centre * (times - times[0]) + channel.phase))
    assert np.abs(channel.samples - sent[times] * shift).max() < 0.02


def test_mirrored_features_are_those_of_the_mirrored_scene(rng):
    samples = noise(rng, COUNT) + placed(psk(rng, 40_000, 12), 0.2, 0.1, 20, 9000, COUNT)
    # A mirror about the middle of the columns, which is half a bin below DC.
    flipped = samples.conj() * np.exp(-2j * np.pi * np.arange(COUNT) / 512)
    seen, other = (torch.from_numpy(features(*window(values))[0]) for values in (samples, flipped))
    assert (mirrored(seen[None])[0] - other).abs().mean(dim=1).max() < 0.1


def test_the_truth_decodes_to_the_bands_that_were_sent(rng):
    sent = [
        Emission("QPSK", place, width, snr, 0, COUNT)
        for place, width, snr in [(-0.3, 0.01, 20), (0, 0.4, 10), (0.1, 0.05, 25)]
    ]
    samples, flat = band(rng, sent, COUNT, impaired=False), np.ones(len(PLACES))
    spectrogram, _ = window(samples)
    mean = spectrogram.power().mean(axis=0)
    wanted = targets(sent, Reception(samples, flat, flat), spectrogram, mean, is_whole=True)
    outputs = np.zeros((OUTPUTS, COLUMNS))
    outputs[IS_NARROW] = np.where(wanted[IS_NARROW] == 1, 9, -9)
    for size, reach in zip(SIZES, REACHES, strict=True):
        outputs[size] = np.where(wanted[size][0] == 1, 9, -9), *np.log(wanted[size][1:].clip(1e-3) / reach)
    bands = sorted(find_bands(outputs, spectrogram.geometry), key=lambda found: found.centre)
    assert [found.is_narrow for found in bands] == [True, False, False]
    assert [found.centre for found in bands] == pytest.approx([-0.3, 0, 0.1], abs=0.004)
    assert [found.width for found in bands[1:]] == pytest.approx(
        [one.occupied_band().width for one in sent[1:]], rel=0.02
    )
    assert mean[128] / 10 ** wanted[NOISE_FLOOR, 128] == pytest.approx(1, rel=0.01)


def test_one_command_generates_scenes_and_trains_a_network_that_learns(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "RECIPE", replace(examples.RECIPE, per_cell=40, per_job=20))
    monkeypatch.setattr(recipe, "SCHEDULE", replace(recipe.SCHEDULE, batch=16))
    data, output = tmp_path / "scenes.h5", tmp_path / "network.safetensors"
    assert main(["train", "detector", str(data), "--generate", "--epochs", "8", "-o", str(output)]) == 0
    scenes = recipe.read_scenes(data)
    seen, wanted = recipe.batch(scenes, torch.arange(len(scenes)))
    with torch.no_grad():
        shipped, trained, untrained = (
            recipe.loss(network(seen), wanted)
            for network in (read_network()[0], read_network(output)[0], SceneNetwork().eval())
        )
    assert shipped < trained < 0.6 * untrained

    further = ["train", "detector", str(data), "--from", str(output), "--epochs", "3", "-o", str(tmp_path / "further")]
    assert main(further) == 0
    network, command = read_network(tmp_path / "further")
    assert recipe.loss(network(seen), wanted) < trained and command.count("gr_amr train detector") == 2


def test_another_kind_of_dataset_is_refused(tmp_path, capsys):
    assert main(["generate", "hybrid14", str(tmp_path / "a.h5"), "--per-cell", "1", "--workers", "1"]) == 0
    assert main(["train", "detector", str(tmp_path / "a.h5"), "-o", str(tmp_path / "out")]) == 1
    assert "generate scenes" in capsys.readouterr().err

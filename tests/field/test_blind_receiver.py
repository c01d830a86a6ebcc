"""The expert's receiver, on signals that the generator did not make."""

import numpy as np
import pytest
import torch
from radio import noise, shaped, tone
from scipy.signal import resample

from gnuradio.amr.models.constellation_fit import ConstellationFit
from gnuradio.amr.models.constellations import qam
from gnuradio.amr.models.frame_math import normalised
from gnuradio.amr.models.symbol_recovery import fine_symbols

SYMBOLS, SAMPLES = 1600, 4700


def recovered(rng, order, roll_off):
    samples = resample(shaped(rng.choice(qam(order), SYMBOLS), 4, roll_off), SAMPLES)[300:4396] * tone(4096, 0.004)
    samples = samples / samples.std() + 0.02 * noise(rng, 4096)
    return fine_symbols(*normalised(torch.tensor(np.array([[samples.real, samples.imag]]), dtype=torch.float32)))


@pytest.mark.parametrize("roll_off", [0.1, 0.35, 0.8])
def test_qpsk_is_recovered_at_any_roll_off(rng, roll_off):
    symbols = recovered(rng, 4, roll_off)
    assert symbols.rate.item() == pytest.approx(SYMBOLS / SAMPLES, rel=1e-4)
    assert symbols.values[0, 20:1300].abs().std() < 0.04


@pytest.mark.parametrize("order", [16, 32, 64, 128, 256])
def test_the_lattice_of_each_qam_is_found(rng, order):
    scale = 6.5 * np.exp(ConstellationFit()(recovered(rng, order, 0.2))[0, -1].item() / 2)
    assert scale / np.std(qam(order)) in [pytest.approx(odd, rel=0.03) for odd in (1, 3, 5)]  # each is a lattice

"""The original's channel: clock and carrier walks, one fade that every run repeats, and noise.

`channels.dynamic_channel_model` made the original, but its fading has changed since GNU Radio 3.7 and a fixed seed
now fixes the noise too. So the fade is built from plain blocks, as two slowly weighted filters whose constants were
fitted to genuine frames.
"""

import numpy as np

from gnuradio import analog, blocks, channels, gr
from gnuradio.filter import fir_filter_ccc

from .transmitters import SAMPLE_RATE

WALK_STEP = 0.01  # Hz a sample
CLOCK_LIMIT = 50.0  # Hz
CARRIER_LIMIT = 500.0  # Hz
CARRIER_PHASE = -1.46  # rad, at the start of a run

# Taps, then their weight over time: mean + swing · cos(2π · doppler · (time − peak)), in Hz and seconds.
# The first filter is the gain at the carrier. The second is the tilt across the band that the echoes cause.
FADE = [
    ((0.5, 0.5), {"mean": 0.0, "swing": 2.12, "doppler": 0.72, "peak": 0.168}),
    ((-1j, 1j), {"mean": 1.27, "swing": -0.72, "doppler": 1.08, "peak": 0.19}),
]


def _weight(mean: float, swing: float, doppler: float, peak: float) -> gr.basic_block:
    return analog.sig_source_f(SAMPLE_RATE, analog.GR_COS_WAVE, doppler, swing, mean, -2 * np.pi * doppler * peak)


def connect_channel(
    graph: gr.top_block, source: gr.basic_block, snr: float, rng: np.random.Generator
) -> gr.basic_block:
    """Put the channel after `source` and return its last block. `snr` is the file's label, not the true SNR."""
    clock_seed, carrier_seed, noise_seed = rng.integers(1, 2**31, 3).tolist()
    clock = channels.sro_model(SAMPLE_RATE, WALK_STEP, CLOCK_LIMIT, clock_seed)
    carrier = channels.cfo_model(SAMPLE_RATE, WALK_STEP, CARRIER_LIMIT, carrier_seed)
    total = blocks.add_cc()
    graph.connect(source, clock, carrier)
    for port, (taps, weight) in enumerate(FADE):
        weighted = blocks.multiply_cc()
        graph.connect(carrier, fir_filter_ccc(1, (np.exp(1j * CARRIER_PHASE) * np.array(taps)).tolist()), weighted)
        graph.connect(_weight(**weight), blocks.float_to_complex(), (weighted, 1))
        graph.connect(weighted, (total, port))
    # The original takes a power ratio for an amplitude, so the true SNR moves 2 dB for each labelled dB.
    graph.connect(analog.noise_source_c(analog.GR_GAUSSIAN, 10 ** (-snr / 10), noise_seed), (total, len(FADE)))
    return total

"""AM, SSB and FM."""

import numpy as np
from scipy.signal import resample

from gnuradio import analog, blocks
from gnuradio.filter import firdes, hilbert_fc, interp_fir_filter_fff

from . import audio
from .draws import Rng, chance, log_uniform, pick
from .waveform import Waveform

MULTIPLEX_RATE = 228e3  # Hz
PILOT = 19e3


def _upsampler(factor: int) -> interp_fir_filter_fff:
    return interp_fir_filter_fff(factor, firdes.low_pass(factor, factor, 0.5, 0.14))


def am(rng: Rng, cycles: float) -> Waveform:
    """Double sideband, nearly always with its carrier."""
    top, factor = rng.uniform(2400, 3400), 4
    sound = audio.audio(rng, int(cycles / (2 * top) * audio.RATE), log_uniform(rng, 50, 400), top, audio.ANY_PROGRAMME)
    level = 1 / rng.uniform(0.4, 1.05) if chance(rng, 0.93) else 0.0
    chain = [_upsampler(factor), blocks.add_const_ff(level), blocks.float_to_complex()]
    return Waveform(sound, chain, 2 * top / (factor * audio.RATE), None, {"sent": sound, "factor": factor})


def ssb(rng: Rng, cycles: float) -> Waveform:
    """Either sideband; in a contest, several stations at once."""
    low, top, factor = rng.uniform(150, 450), rng.uniform(2300, 3400), 2
    count = int(max(cycles, 600) / (top - low) * audio.RATE)
    programmes: audio.Programmes = {audio.speech: 12, audio.babble: 3, audio.music: 2}
    sound = audio.audio(rng, count, low, top, programmes)
    for _ in range(pick(rng, {0: 7, 1: 1, 3: 1})):
        sound += audio.audio(rng, count, low, top, programmes) * np.float32(rng.uniform(0.2, 1))
    shift = np.pi * (low + top) / (factor * audio.RATE)
    chain = [_upsampler(factor), hilbert_fc(129), blocks.rotator_cc(-shift)]
    lower = chance(rng, 0.5)
    details = {"sent": sound, "factor": factor, "shift": shift, "lower": lower}
    return Waveform(sound, chain + [blocks.conjugate_cc()] * lower, (top - low) / (factor * audio.RATE), None, details)


def _narrow_fm(rng: Rng, cycles: float) -> tuple[np.ndarray, float, float]:
    top = rng.uniform(2500, 3400)
    deviation = top * pick(rng, {rng.uniform(0.6, 1.8): 3, log_uniform(rng, 1.8, 10): 1.5})
    width = 2 * (deviation + top)
    sound = audio.audio(rng, int(cycles / width * audio.RATE), log_uniform(rng, 60, 350), top, audio.ANY_PROGRAMME)
    if chance(rng, 0.3):  # a squelch tone
        tone = np.sin(2 * np.pi * rng.uniform(67, 250) / audio.RATE * np.arange(len(sound)))
        sound = 0.87 * sound + 0.13 * tone
    return sound, deviation / audio.RATE, width / audio.RATE


def _broadcast_fm(rng: Rng, cycles: float) -> tuple[np.ndarray, float, float]:
    """Mono, or the stereo multiplex with its pilot and data subcarrier."""
    width = 180e3
    count = max(int(cycles / width * MULTIPLEX_RATE), 512)
    speed = log_uniform(rng, 1, 4.4)
    played = max(8, int(count * speed * audio.RATE / MULTIPLEX_RATE))
    programmes: audio.Programmes = {audio.speech: 3, audio.music: 4, audio.hiss: 1, audio.babble: 1, audio.tones: 0.7}
    both, difference = (resample(audio.audio(rng, played, 30, 3400, programmes)[:played], count) for _ in range(2))
    multiplex = both * log_uniform(rng, 0.15, 0.95)
    if chance(rng, 0.75):
        phase = 2 * np.pi * PILOT / MULTIPLEX_RATE * np.arange(count)
        data = resample(rng.choice([-1.0, 1.0], count // 96 + 2), count)
        multiplex += 0.09 * np.sin(phase) + log_uniform(rng, 0.01, 0.35) * difference * np.sin(2 * phase)
        multiplex += 0.04 * chance(rng, 0.7) * data * np.sin(3 * phase)
    return multiplex, 75e3 / MULTIPLEX_RATE, width / MULTIPLEX_RATE


def fm(rng: Rng, cycles: float) -> Waveform:
    # Its spectrum is mostly narrower than Carson's rule, so it takes longer to fill a frame.
    message, deviation, width = pick(rng, {_narrow_fm: 2, _broadcast_fm: 1})(rng, 1.5 * cycles)
    factor = int(np.ceil(4 * width))
    chain = [_upsampler(factor), analog.frequency_modulator_fc(2 * np.pi * deviation / factor)]
    return Waveform(message.astype(np.float32), chain, width / factor, None, {"sent": message, "factor": factor})

"""AM, SSB and FM."""

import numpy as np
from scipy import fft

from . import audio
from .draws import Rng, chance, log_uniform, pick, tone
from .shaping import analytic, frequency_modulated, interpolated
from .waveform import Waveform

MULTIPLEX_RATE = 228e3  # Hz
PILOT = 19e3


def am(rng: Rng, cycles: float) -> Waveform:
    """Double sideband, nearly always with its carrier."""
    top, factor = rng.uniform(2400, 3400), 2
    sound = audio.audio(rng, int(cycles / (2 * top) * audio.RATE), log_uniform(rng, 50, 400), top, audio.ANY_PROGRAMME)
    level = 1 / rng.uniform(0.4, 1.05) if chance(rng, 0.95) else 0.0
    samples = (interpolated(sound, factor) + np.float32(level)).astype(np.complex64)
    return Waveform(samples, 2 * top / (factor * audio.RATE), None, {"sent": sound, "factor": factor})


def ssb(rng: Rng, cycles: float) -> Waveform:
    """Either sideband; in a contest, several stations at once."""
    low, top = rng.uniform(150, 450), rng.uniform(2300, 3400)
    count = int(max(cycles, 600) / (top - low) * audio.RATE)
    programmes: audio.Programmes = {audio.speech: 14, audio.babble: 2, audio.music: 1}
    sound = audio.audio(rng, count, low, top, programmes)
    for _ in range(pick(rng, {0: 10, 1: 1, 3: 0.5})):
        sound += audio.audio(rng, count, low, top, programmes) * np.float32(rng.uniform(0.2, 1))
    shift, lower = (low + top) / 2 / audio.RATE, chance(rng, 0.5)
    samples = analytic(sound) * tone(len(sound), -shift)
    details = {"sent": sound, "shift": shift, "lower": lower}
    return Waveform(samples.conj() if lower else samples, (top - low) / audio.RATE, None, details)


def _narrow_fm(
    rng: Rng, cycles: float, programmes: audio.Programmes = audio.ANY_PROGRAMME
) -> tuple[np.ndarray, float, float]:
    """The message, and the deviation and the bandwidth in cycles for each of its samples."""
    top = rng.uniform(2500, 3400)
    deviation = top * pick(rng, {rng.uniform(0.6, 1.8): 3, log_uniform(rng, 1.8, 25): 1.2, rng.uniform(0.3, 0.6): 0.4})
    width = 2 * (deviation + top)
    sound = audio.audio(rng, int(cycles / width * audio.RATE), log_uniform(rng, 60, 350), top, programmes)
    if chance(rng, 0.35):  # a squelch tone
        sound = 0.86 * sound + 0.14 * tone(len(sound), rng.uniform(67, 250) / audio.RATE).real
    return sound, deviation / audio.RATE, width / audio.RATE


def _stretched(series: np.ndarray, count: int) -> np.ndarray:
    size = fft.next_fast_len(count, real=True)
    return fft.irfft(fft.rfft(series), size)[:count] * np.float32(size / len(series))


def _broadcast_fm(rng: Rng, cycles: float) -> tuple[np.ndarray, float, float]:
    """Mono, or the stereo multiplex with its pilot and data subcarrier."""
    width = 180e3
    count = max(int(cycles / width * MULTIPLEX_RATE), 512)
    played = fft.next_fast_len(max(8, int(count * log_uniform(rng, 1, 4.4) * audio.RATE / MULTIPLEX_RATE)))
    programmes: audio.Programmes = {audio.speech: 3, audio.music: 4, audio.hiss: 2, audio.babble: 1, audio.tones: 0.7}
    both, difference = (_stretched(audio.audio(rng, played, 30, 3400, programmes)[:played], count) for _ in range(2))
    multiplex = both * log_uniform(rng, 0.15, 0.95)
    if chance(rng, 0.65):
        pilot = tone(count, PILOT / MULTIPLEX_RATE)
        data = _stretched(rng.choice(np.array([-1, 1], np.float32), count // 96 + 2), count)
        multiplex += 0.09 * pilot.imag + log_uniform(rng, 0.01, 0.35) * difference * (pilot * pilot).imag
        multiplex += 0.04 * chance(rng, 0.7) * data * (pilot * pilot * pilot).imag
    return multiplex, 75e3 / MULTIPLEX_RATE, width / MULTIPLEX_RATE


def _picture_fm(rng: Rng, cycles: float) -> tuple[np.ndarray, float, float]:
    deviation = rng.uniform(400, 900) / audio.RATE
    return audio.scan_lines(rng, int(cycles / (2.4 * deviation)) + 64), deviation, 2.4 * deviation


def _modulated(message: np.ndarray, deviation: float, width: float) -> Waveform:
    factor = int(np.ceil(2.2 * width))
    samples = frequency_modulated(interpolated(message, factor) * (deviation / factor))
    return Waveform(samples, width / factor, None, {"sent": message, "factor": factor, "deviation": deviation / factor})


def fm(rng: Rng, cycles: float) -> Waveform:
    return _modulated(*pick(rng, {_narrow_fm: 2.5, _broadcast_fm: 1, _picture_fm: 0.2})(rng, cycles))


def fm_tones(rng: Rng, cycles: float) -> Waveform:
    return _modulated(*_narrow_fm(rng, cycles, {audio.tones: 1}))

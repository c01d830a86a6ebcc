"""What can be measured of FM, SSB and bare carriers."""

from dataclasses import replace

import numpy as np
from scipy import fft

from ..dsp.conditioning import shifted
from ..dsp.excerpt import Excerpt, flat_top, power
from .lines import Lines, vertex

CTCSS_HZ, CTCSS_SECONDS = (66.0, 255.0), 0.4  # the range of the tones, and the least that shows one
PITCH_HZ, PITCH_SECONDS = (70.0, 400.0), 0.05  # of voices, and how long it holds still
SPEECH_HZ = (800.0, 6000.0)  # the bandwidths of a voice on one sideband
MOST_NOISE = 0.06  # of the peak deviation, in the message, for that peak to be stated


def discriminated(excerpt: Excerpt) -> Excerpt:
    """The instantaneous frequency in Hz, as a real signal."""
    return replace(excerpt, samples=excerpt.frequency - excerpt.frequency.mean(), centre=0.0)


def peak_deviation(excerpt: Excerpt, is_whole: bool = False) -> float | None:
    """Of FM, where the peak stands clear of the noise and does not depend on just how the message is filtered.

    Unless the excerpt `is_whole`, the peak must come again and again, or the rest of the signal might go higher.
    """
    # The peaks of speech swing the carrier beyond the band that holds most of its power.
    excerpt = excerpt.band(2 * excerpt.bandwidth, 3 * excerpt.bandwidth)
    count, rate = len(excerpt.frequency), excerpt.rate
    size = fft.next_fast_len(count, real=True)
    spectrum = fft.rfft(excerpt.frequency - excerpt.frequency.mean(), size)
    frequencies = np.arange(len(spectrum), dtype=np.float32) * np.float32(rate / size)
    noise = frequencies**2 * (count * rate / (2 * excerpt.snr * excerpt.bandwidth))  # a discriminator's
    excess = np.cumsum((power(spectrum) - 2 * noise)[frequencies < excerpt.bandwidth])
    top = frequencies[np.argmax(excess >= 0.998 * excess.max())] + 4 * rate / size
    peaks = []
    for width in (2.6 * top, 3.4 * top):
        gains = flat_top(frequencies, width)
        message = fft.irfft(spectrum * gains, size)[count // 50 : count - count // 50]
        left = np.sqrt(2 * np.dot(noise, gains**2) / (size * count))
        swing = np.abs(message - (message.max() + message.min()) / 2)
        if not is_whole and min(part.max() for part in np.array_split(swing, 3)) < 0.97 * swing.max() - 1.5 * left:
            return None
        # Where many crests reach the peak, the noise has lifted the highest.
        crests = np.count_nonzero(swing > swing.max() - 3 * left) * width / rate
        peaks.append(swing.max() - left * np.sqrt(2 * np.log(max(crests, 1))))
    is_sure = (
        left < MOST_NOISE * peaks[0] and abs(peaks[1] / peaks[0] - 1) < 0.03 and peaks[0] < 0.65 * excerpt.bandwidth
    )
    return float(np.mean(peaks)) if is_sure else None


def has_pilot(excerpt: Excerpt, frequency: float) -> bool:
    return bool(abs(shifted(excerpt.samples, frequency / excerpt.rate).mean()) ** 2 > 0.005 * excerpt.power.mean())


def has_carrier(excerpt: Excerpt) -> bool:
    """Whether a steady tone in the middle of the band holds much of the power throughout, as in AM and PM."""
    density = power(excerpt.spectrum)
    peak = int(density.argmax())
    frequency = (vertex(density, peak) / len(density) + 0.5) % 1 - 0.5
    if abs(frequency) * excerpt.cycle > 0.08 or density[peak] < 0.004 * density.sum():
        return False
    block = min(int(100 * excerpt.cycle), len(excerpt.samples) // 4)
    blocks = shifted(excerpt.samples, frequency)[: len(excerpt.samples) // block * block].reshape(-1, block)
    shares = power(blocks.mean(axis=1)) / (power(blocks).mean(axis=1) + 1e-30)
    least, most = np.quantile(shares, [0.03, 0.85])
    return bool(least > 0.04 and most < 3 * least)


def ctcss(excerpt: Excerpt) -> float | None:
    """A tone below the voice that holds its frequency, as no voice does."""
    if excerpt.duration < CTCSS_SECONDS or excerpt.bandwidth < 10 * CTCSS_HZ[1]:
        return None
    low = discriminated(excerpt).band(800, 1600)
    message = low.samples.real
    found = Lines(message, low.rate).strongest(*CTCSS_HZ, least=12)
    if not found:
        return None
    tone = found[0].frequency
    quarters = shifted(message, tone / low.rate)[: len(message) // 4 * 4]
    quarters = 2 * quarters.reshape(4, -1).mean(axis=1)
    is_steady = np.abs(quarters - quarters.mean()).max() < 0.3 * abs(quarters.mean())
    return round(tone, 1) if is_steady and abs(quarters.mean()) > 100 else None


def voice_carrier(excerpt: Excerpt) -> float | None:
    """The suppressed carrier of a voice on one sideband, in Hz from the excerpt's centre.

    A voice's harmonics are counted from the carrier, so it is the one frequency that fits them as the pitch changes.
    """
    length, width = int(PITCH_SECONDS * excerpt.rate), excerpt.bandwidth
    if not SPEECH_HZ[0] < width < SPEECH_HZ[1] or len(excerpt.samples) < 8 * length:
        return None
    frames = np.lib.stride_tricks.sliding_window_view(excerpt.samples, length)[:: length // 2]
    size = fft.next_fast_len(2 * length)
    spectra = np.abs(fft.fft(frames * np.hanning(length).astype(np.float32), size))
    echoes = fft.ifft(spectra)[:, : int(excerpt.rate / PITCH_HZ[0])]
    likeness = np.abs(echoes) / (np.abs(echoes[:, :1]) + 1e-30)
    first, rows = int(excerpt.rate / PITCH_HZ[1]), np.arange(len(echoes))
    lags = likeness[:, first:-1].argmax(axis=1) + first
    voiced = rows[(likeness[rows, lags] > 0.25) & (lags > first)]
    if len(voiced) < 6 or np.sort(np.bincount(lags[voiced]))[-3:].sum() > 0.55 * len(voiced) + 3:
        return None  # the tones of a modem have one pitch and its multiples
    exact = np.array([vertex(likeness[row], lags[row]) for row in voiced])
    phases = np.angle(echoes[voiced, lags[voiced]])
    phases += np.angle(echoes[voiced, lags[voiced] + 1] / echoes[voiced, lags[voiced] - 1]) / 2 * (exact - lags[voiced])
    carriers = np.arange(-width / 2 - 700, width / 2 + 700, 4.0)
    weights = likeness[voiced, lags[voiced]] ** 2
    fits = np.cos(phases - 2 * np.pi * np.outer(carriers, exact / excerpt.rate)) @ weights
    best = int(fits.argmax())
    rival = fits[np.abs(carriers - carriers[best]) > 0.4 * width].max()
    is_clear = fits[best] > max(2.4 * np.sqrt(np.dot(weights, weights)), 1.15 * rival)
    return float(carriers[best]) if is_clear and abs(carriers[best]) > 0.25 * width else None


def lean(excerpt: Excerpt) -> float:
    """From −1 to 1, how much more of the spectrum is below the centre than above. A voice leans to its carrier."""
    density, frequencies = np.abs(excerpt.spectrum), fft.fftfreq(len(excerpt.spectrum)) * excerpt.cycle
    low, high = (density[np.abs(frequencies - side * 0.25) < 0.25].sum() for side in (-1, 1))
    return float((low - high) / (low + high + 1e-30))


def drift(turns: np.ndarray, rate: float) -> float | None:
    """Hz a second, from a phase at `rate`, if its frequency keeps to one slope."""
    if len(turns) < 24:
        return None
    parts = np.array([np.polyfit(np.arange(len(part)), part, 1)[0] for part in np.array_split(turns, 8)]) * rate
    slope, offset = np.polyfit(np.arange(8), parts, 1)
    scatter = np.std(parts - offset - slope * np.arange(8))
    return float(slope * 8 * rate / len(turns)) if abs(slope) > 4 * scatter + 1e-3 * rate / len(turns) else None

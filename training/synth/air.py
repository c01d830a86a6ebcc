"""Transmissions, and their sum at the antenna. Times are in samples, frequencies in cycles a sample.

Each is made at a few times its own bandwidth and then placed in the scene's spectrum, so that a narrow signal costs
little however wide the scene is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import fft

from ...detect.occupancy import Occupancy, occupied, spectrum
from ...results import NOISE, UNKNOWN
from . import channel, strangers
from .draws import Rng, chance, mean_power, pick, tone, white_noise
from .modulations import MODULATIONS, Modulation
from .shaping import interpolated
from .waveform import Modulator, Waveform

STRANGE = Modulation(strangers.gaussian_band, on_air=0, ruggedness=0.3, is_slotted=False)
SHORTEST_TRANSFORM = 64
HIDDEN_DENSITY = 0.5


def above_noise(density: np.ndarray, main_lobe: float = np.inf) -> np.ndarray:
    """Without the side lobes and skirts that noise of unit density would hide. The `main_lobe` is never hidden."""
    return density * (density > min(HIDDEN_DENSITY, min(density.max(), main_lobe) / 8))


@dataclass
class Emission:
    """What was sent. SNR is the mean power, between-slot pauses aside, over the noise in the nominal bandwidth."""

    label: str
    frequency: float
    bandwidth: float
    snr_db: float
    start: int = 0
    length: int = 0
    symbol_rate: float | None = None
    modulator: Modulator | None = None  # in place of the label's own
    drift: float = 0.0  # of the frequency, from the first sample to the last
    sent: Waveform | None = field(default=None, repr=False)  # as it arrives, against noise of unit density

    @property
    def modulation(self) -> Modulation:
        return MODULATIONS.get(self.label, STRANGE)

    @property
    def step(self) -> float:
        """Samples of the scene to one of `sent`."""
        assert self.sent
        return self.sent.bandwidth / self.bandwidth

    def occupied_band(self) -> Occupancy:
        """As results define it, but from the samples before any noise."""
        assert self.sent
        band = occupied(above_noise(spectrum(self.sent.samples, self.sent.bandwidth) * self.step))
        return Occupancy(*(self.frequency + place / self.step for place in band))


def _modulator(rng: Rng, emission: Emission) -> Modulator:
    if emission.modulator:
        return emission.modulator
    if emission.label == UNKNOWN:
        taught = strangers.TAUGHT.items()
        return pick(rng, {modulator: share * (emission.snr_db >= least) for modulator, (share, least) in taught})
    if emission.label in MODULATIONS or emission.label == NOISE:
        return emission.modulation.modulator
    return strangers.HELD_OUT[emission.label]


def transmit(rng: Rng, emission: Emission, impaired: bool = True, may_run_over: bool = False) -> None:
    """Sets `sent` and the true `length`. A waveform that needs longer to show itself is cut, unless it may run over."""
    cycles, modulation = emission.length * emission.bandwidth, emission.modulation
    waveform = _modulator(rng, emission)(rng, cycles + 4)
    samples, bandwidth = waveform.samples.astype(np.complex64, copy=False), waveform.bandwidth
    if not may_run_over:
        samples = samples[: max(2, round(cycles / bandwidth))]
    if emission.drift:
        factor = int(2 * abs(emission.drift) / emission.bandwidth * bandwidth + 1.5)
        samples, bandwidth = interpolated(samples, factor), bandwidth / factor
        samples = samples * channel.oscillator(rng, len(samples), 0, emission.drift / emission.bandwidth * bandwidth, 0)
    if impaired:
        samples = channel.impaired(rng, samples, bandwidth, modulation.ruggedness)
    power = emission.bandwidth * 10 ** (emission.snr_db / 10)
    samples = samples * np.complex64((power / (mean_power(samples) + 1e-30)) ** 0.5 * np.exp(7j * rng.random()))
    if impaired and modulation.is_slotted and chance(rng, 0.14):
        samples = channel.slotted(rng, samples, bandwidth, modulation.ruggedness)
    if chance(rng, 0.5):  # its power ramps up and down, where others click
        ramp = np.linspace(0, 1, min(len(samples) // 4, int(rng.uniform(0.5, 5) / bandwidth)), dtype=np.float32)
        samples[: len(ramp)] *= ramp
        samples[len(samples) - len(ramp) :] *= ramp[::-1]
    symbol_rate = waveform.symbol_rate and waveform.symbol_rate * bandwidth / waveform.bandwidth
    emission.sent = Waveform(samples, bandwidth, symbol_rate, waveform.details)
    emission.length = round(len(samples) * emission.step)


def _place(emission: Emission, total: np.ndarray, first: int, folds: bool) -> None:
    """Adds the emission to the spectrum of samples from `first` on. Its rates move a little, to suit the transform."""
    assert emission.sent
    size, sent = len(total), emission.sent
    own = fft.next_fast_len(max(1, round(size / emission.step)))
    emission.bandwidth = sent.bandwidth * own / size
    emission.symbol_rate = sent.symbol_rate and sent.symbol_rate * own / size
    skipped, shift = min(round((emission.start - first) / emission.step), own - 1), round(emission.frequency * size)
    sent.samples = sent.samples[: own - skipped]
    emission.start, emission.length = first + round(skipped * emission.step), round(len(sent.samples) * emission.step)
    padded = np.zeros(own, np.complex64)
    padded[skipped : skipped + len(sent.samples)] = sent.samples * np.float32(size / own)
    padded *= tone(own, (emission.frequency * size - shift + own // 2) / own)  # which puts its lowest frequency first
    bins, lowest = fft.fft(padded, overwrite_x=True), shift - own // 2 + size // 2
    for turn in range(-size, size + 1, size) if folds else [0]:
        begin, end = max(lowest + turn, 0), min(lowest + turn + own, size)
        if begin < end:
            total[begin:end] += bins[begin - lowest - turn : end - lowest - turn]


def at_antenna(emissions: Sequence[Emission], length: int, folds: bool = False) -> np.ndarray:
    """The sum of emissions that have been transmitted, with no noise.

    What lies beyond the band is lost, unless it `folds` back as behind a poor anti-alias filter.
    """
    size = fft.next_fast_len(length)
    bursts, steady = np.zeros(size, np.complex64), np.zeros(size, np.complex64)
    for emission in emissions:
        margin = int(SHORTEST_TRANSFORM / 8 * emission.step)
        if (own := emission.length + 2 * margin) * 4 > size:
            _place(emission, steady, 0, folds)
            continue
        part, first = np.zeros(fft.next_fast_len(own), np.complex64), max(0, emission.start - margin)
        _place(emission, part, first, folds)
        bursts[first : first + len(part)] += fft.ifft(fft.ifftshift(part), overwrite_x=True)[: size - first]
    for emission in emissions:
        emission.length = min(emission.length, length - emission.start)
    return (bursts + fft.ifft(fft.ifftshift(steady), overwrite_x=True))[:length]


def band(rng: Rng, emissions: Sequence[Emission], length: int, impaired: bool = True) -> np.ndarray:
    """`emissions` over white noise of unit power."""
    for emission in emissions:
        transmit(rng, emission, impaired)
    return at_antenna(emissions, length) + white_noise(rng, length)

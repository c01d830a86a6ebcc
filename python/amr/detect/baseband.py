"""One signal's own samples: its exact times and band, and its frames. Frequencies are in cycles a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from .activity import runs_in
from .bands import Band
from .history import Channel, History
from .occupancy import Occupancy, occupied, spectrum
from .settings import OVERSAMPLING
from .track import Track

SKIRTS = 0.25  # of a signal's width, kept on each side where no neighbour is
EDGE_EVIDENCE = 9.0  # nats
FEWEST_SAMPLES = 8
FEWEST_CYCLES = 24  # duration × bandwidth: fewer leave too few samples to classify
NARROWEST = 4e-5  # a bare carrier's bandwidth; in a narrower frame its wander would look like modulation
# A narrower measurement is of a pause or an idle tone, and the network's band holds. A packet has no pauses, but may
# share its band with wider ones.
LEAST_OF_BAND, PACKET_CYCLES = (0.45, 0.12), 1500
QUIET_FRAME = 0.1  # of the loudest frame's energy
MOST_NOTCHED = 0.2  # of a signal's band, to keep narrower signals on it out of its frames
CUTOFF, TRANSITION = 0.3, 0.15  # of a frame's sample rate: where its filter is at half amplitude, and the slope's width


def _power(samples: np.ndarray) -> np.ndarray:
    return samples.real**2 + samples.imag**2


def _is_carrier_of(offset: complex, samples: np.ndarray) -> bool:
    """Whether `samples`, which are tuned to DC, are the sidebands of what was taken for the receiver's offset."""
    # With the offset along the real axis, amplitude modulation is real, and angle modulation bends the samples round
    # a circle, so that their power falls as their real part rises.
    values = samples.astype(complex) / offset
    level = _power(values)
    is_amplitude = np.mean(values.real**2) > 0.68 * level.mean() and level.mean() < 1 / 0.15
    return bool(is_amplitude or np.var(level + 2 * values.real) < np.var(level) + level.mean())


def _may_be_carrier(guest: Band, host: Band) -> bool:
    return guest.is_narrow and abs(guest.centre - host.centre) < 0.05 * host.width + guest.width / 2


def with_carrier(channel: Channel, offset: complex) -> np.ndarray:
    dc = np.exp(-2j * np.pi * (channel.centre * channel.step * np.arange(len(channel.samples)) + channel.phase))
    return channel.samples + (offset * dc).astype(np.complex64) * _is_carrier_of(offset, channel.samples / dc)


def pass_band(band: Band, duration: float) -> Band:
    """With room for a signal's skirts, and for the FEWEST_CYCLES of a short one."""
    margin = max(SKIRTS * band.width, 0.5 * FEWEST_CYCLES / max(duration, 1) - band.width / 2)
    return Band(band.low - margin, band.high + margin)


def frames_of(samples: np.ndarray, length: int, most: int) -> Iterator[np.ndarray]:
    """One after another, each with unit power. A remainder gets a frame of its own if it fills half of one."""
    parts = [samples[index * length :][:length] for index in range(min(max(round(len(samples) / length), 1), most))]
    energies = [float(np.vdot(part, part).real) for part in parts]
    for part, energy in zip(parts, energies, strict=True):
        if energy >= QUIET_FRAME * max(energies):
            yield part * np.float32((len(part) / (energy + 1e-30)) ** 0.5)


def padded(samples: np.ndarray, length: int) -> np.ndarray:
    return np.concatenate([samples, np.zeros(length - len(samples), np.complex64)])


def _retuned(bins: np.ndarray, centre: int, gains: np.ndarray) -> np.ndarray:
    """The bins around `centre`, each times its gain, in the order of a shorter or longer transform."""
    offsets = fft.ifftshift(np.arange(len(gains)) - len(gains) // 2)
    return bins.take(offsets + centre, mode="wrap") * (gains * (np.abs(offsets + centre) <= len(bins) // 2))


@dataclass
class Baseband:
    """A signal's pass band, scaled so that the noise in it has unit density."""

    bins: np.ndarray  # of all its samples and some zeros
    samples: np.ndarray  # while it is on
    origin: float  # the time of the transform's first sample
    start: float  # and of the first of `samples`
    step: float
    centre: float

    @property
    def end(self) -> float:
        return self.start + len(self.samples) * self.step

    @classmethod
    def of(cls, history: History, track: Track, start: float, end: float) -> "Baseband | None":
        passed = pass_band(track.band, end - start)
        low, high = max(passed.low, track.room.low), min(passed.high, track.room.high)
        if high - low > 0.9:
            low, high = max(low, -0.5), min(high, 0.5)
        channel = history.channel(low, high, start, end)
        if len(channel.samples) < FEWEST_SAMPLES or high <= low:
            return None
        if low < 0 < high and history.stft.offset:
            channel.samples = with_carrier(channel, history.stft.offset)
        is_notched = sum(guest.width for guest in track.guests) < MOST_NOTCHED * track.band.width
        # A line in the very middle is far likelier its own carrier than another signal.
        notches = [guest for guest in track.guests if is_notched and not _may_be_carrier(guest, track.band)]
        return cls.cut(channel, Band(low, high), track.watch.noise, notches)

    @classmethod
    def cut(cls, channel: Channel, passed: Band, noise: float, notches: Sequence[Band] = ()) -> "Baseband | None":
        """`noise` is the density in the band that is `passed`."""
        samples, low, high = channel.samples, passed.low, passed.high
        length = fft.next_fast_len(len(samples) + int(8 / (high - low) / channel.step), real=True)
        duration = length * channel.step
        size, shift = (
            fft.next_fast_len(int(1.15 * (high - low) * duration) + 4, real=True),
            round(((low + high) / 2 - channel.centre) * duration),
        )
        # A gain that falls to zero within the band's edges, so that a neighbour stays out and the filter rings little.
        gains = ((0.5 - np.abs(fft.fftfreq(size)) * size / duration / (high - low)) * 25 + 0.7).clip(0, 1)
        places = (fft.fftfreq(size) * size + shift) / duration + channel.centre
        for notch in notches:
            gains[(places > notch.low) & (places < notch.high)] = 0
        step = duration / size
        bins = _retuned(
            fft.fft(samples * np.float32(noise**-0.5), length),
            shift,
            (gains * size / length * step**0.5).astype(np.float32),
        )
        samples = fft.ifft(bins)[: int(len(samples) * channel.step / step)]
        share = (high - low) * step
        ratio = _power(samples) / share
        runs = runs_in(ratio, share, max(0.8, float(ratio.mean()) - 1), EDGE_EVIDENCE) if len(ratio) else []
        first, last = (runs[0][0], runs[-1][1]) if runs else (0, len(samples))
        if last - first < 2:
            return None
        return cls(
            bins,
            samples[first:last],
            channel.start,
            channel.start + first * step,
            step,
            channel.centre + shift / duration,
        )

    def measured(self, band: Band, duration: float) -> Occupancy:
        """The exact band of a signal that has been in about `band` for `duration`."""
        ratio = spectrum(self.samples, band.width * self.step)
        looks, excess = max(1.0, min(96, 2 * len(self.samples) / len(ratio) - 1)), np.zeros(len(ratio))
        for first, end in runs_in(ratio, looks / 2, 0.8 + 2 / looks, 0.7 * EDGE_EVIDENCE):
            excess[first:end] = ratio[first:end] - 1
        low, high, centre = band.low, band.high, band.centre
        is_packet = bool(duration * band.width < PACKET_CYCLES)
        if excess.any():
            found = Occupancy(*(self.centre + value / self.step for value in occupied(excess)))
            if band.is_narrow or found.width > LEAST_OF_BAND[is_packet] * band.width:
                low, high, centre = found
            elif abs(found.centre - centre) < band.width / 5:
                centre = found.centre
        reach = max(high - low, FEWEST_CYCLES / (self.end - self.start), NARROWEST) / 2
        return Occupancy(centre - min(reach, 0.5), centre + min(reach, 0.5), centre)

    def resampled(self, band: Occupancy) -> tuple[np.ndarray, float]:
        """The samples while it is on, centred on `band` at OVERSAMPLING times its width; and their step."""
        duration = len(self.bins) * self.step
        size = fft.next_fast_len(round(OVERSAMPLING * band.width * duration * 0.995))
        slope = ((CUTOFF - np.abs(fft.fftfreq(size).astype(np.float32))) / TRANSITION + 0.5).clip(0, 1)
        bins = _retuned(self.bins, round((band.centre - self.centre) * duration), slope * slope * (3 - 2 * slope))
        step = duration / size
        return fft.ifft(bins, overwrite_x=True)[
            int((self.start - self.origin) / step) : int((self.end - self.origin) / step) + 1
        ], step

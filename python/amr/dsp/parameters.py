"""A signal's parameters, from the detector's frames or from frames of one tuned signal."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from scipy import fft

from ..results import UNKNOWN, Parameters
from .cyclic_prefix import has_cyclic_prefix
from .detector import OVERSAMPLING, FrameTag
from .spectrum import estimate_spectrum, half_power_width, welch
from .symbol_rate import ANY_CLOCK, CLOCKS, Clock, SymbolClock

MEASURED_FRAMES = 12  # of one signal; more would not change its estimates
WITHOUT_SYMBOLS = {"carrier", "AM", "AM-DSB", "AM-SSB", "SSB", "FM", "WBFM", "OFDM", "chirp", UNKNOWN}


def _clock_for(label: str | None) -> Clock | None:
    return None if label in WITHOUT_SYMBOLS else CLOCKS.get(label or "", ANY_CLOCK)


class DetectedSignal:
    """Estimates that sharpen as the detector delivers one signal's frames."""

    def __init__(self) -> None:
        self._frames: list[tuple[np.ndarray, float]] = []  # samples and their rate
        self._half_power_widths: list[float] = []
        self._clock: Clock | None = None
        self._lines, self._clocked = SymbolClock(), 0

    def add(self, tag: FrameTag, frame: np.ndarray) -> None:
        if tag["length"] and len(self._frames) < MEASURED_FRAMES:
            samples = frame[: tag["length"]].copy()
            self._frames.append((samples, tag["frame_rate"]))
            self._half_power_widths.append(half_power_width(welch(samples[None])[0])[0] * tag["frame_rate"])

    def has_long_symbols(self) -> bool:
        """Whether frames that were cut together, and so share a rate and follow each other, show a cyclic prefix."""
        cuts = groupby(self._frames, key=lambda frame: frame[1])
        return any(has_cyclic_prefix(np.concatenate([samples for samples, _ in cut])) for _, cut in cuts)

    def parameters(self, tag: FrameTag, label: str | None = None) -> Parameters:
        """As of the frame tagged `tag`. A label says what kind of symbol clock to look for."""
        clock = _clock_for(label)
        if clock != self._clock:
            self._clock, self._lines, self._clocked = clock, SymbolClock(), 0
        if clock:
            for samples, rate in self._frames[self._clocked :]:
                self._lines.add(samples, rate, clock)
            self._clocked = len(self._frames)
        return Parameters(
            signal_id=tag["signal_id"],
            start=tag["start"],
            duration=tag["duration"],
            frequency=tag["frequency"],
            bandwidth=tag["bandwidth"],
            bandwidth_3db=min(float(np.median(self._half_power_widths or [np.inf])), tag["bandwidth"]),
            power_db=tag["power_db"],
            snr_db=tag["snr_db"],
            symbol_rate=self._lines.estimate(tag["bandwidth"], clock) if clock else None,
            final=tag["last"],
        )


def tuned_parameters(
    frames: np.ndarray, first: int, sample_rate: float, center_freq: float, labels: Sequence[str | None]
) -> list[Parameters]:
    """Parameters of each of the consecutive frames of one tuned signal, from frame number `first` on."""
    frames = np.nan_to_num(frames, posinf=0, neginf=0)
    found, duration = estimate_spectrum(frames), frames.shape[1] / sample_rate
    parameters = []
    for index, (frame, label) in enumerate(zip(frames, labels, strict=True)):
        clock, lines = _clock_for(label), SymbolClock()
        if clock and frame.any():
            centred = _channel(frame, found.carrier[index], found.bandwidth[index])
            lines.add(centred, len(centred) / duration, clock)
        bandwidth = float(found.bandwidth[index] * sample_rate)
        parameters.append(
            Parameters(
                signal_id=0,
                start=(first + index) * duration,
                duration=duration,
                frequency=center_freq + float(found.carrier[index] * sample_rate),
                bandwidth=bandwidth,
                bandwidth_3db=float(found.bandwidth_3db[index] * sample_rate),
                power_db=float(found.power_db[index]),
                snr_db=float(found.snr_db[index]),
                symbol_rate=lines.estimate(bandwidth, clock) if clock else None,
                final=True,
            )
        )
    return parameters


def _channel(frame: np.ndarray, carrier: float, bandwidth: float) -> np.ndarray:
    """The signal alone, centred and sampled as the detector's frames are."""
    reach = min(round(0.6 * bandwidth * len(frame)), len(frame) // 2)
    bins = np.arange(-reach, reach)
    spectrum = np.zeros(fft.next_fast_len(max(2 * reach, round(OVERSAMPLING * bandwidth * len(frame)))), complex)
    spectrum[bins] = fft.fft(frame / np.abs(frame).max())[(bins + round(carrier * len(frame))) % len(frame)]
    return fft.ifft(spectrum)

"""The pictures of one inspected signal. It needs matplotlib."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import fft

from ..demod.fsk import Tones, mean_frequency
from ..demod.measure import OFDM
from ..demod.ofdm import whitened
from ..demod.ook import Keying
from ..demod.runs import smoothed
from ..dsp.excerpt import interpolated
from ..inference.inspection import Inspection
from .spectra import decibels
from .text import PREFIXES

COLUMNS, MOST_AVERAGED = 700, 16  # spectra across the spectrogram, and transforms in each
EYE_TRACES, TRACE_CYCLES = 250, 600
INK, ACCENT = "#1f5fa8", "#d95f02"
TIME_UNITS = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]


def _unit(largest: float, units: list[tuple[float, str]], suffix: str = "") -> tuple[float, str]:
    scale, name = next((entry for entry in units if largest >= 2 * entry[0]), units[-1])
    return scale, name + suffix


def _spectra(axes: Axes, side: Axes, inspection: Inspection) -> None:
    cut, width = inspection.cut, inspection.result["bandwidth"]
    count, cycle = len(cut.samples), cut.sample_rate / width
    size = int(np.clip(2 ** round(np.log2(max(1, np.sqrt(count * cycle)) / 2)), 32, 512))
    starts = np.unique(np.linspace(0, max(0, count - size), COLUMNS).astype(int))
    length, window = size * int(np.clip(count / COLUMNS / size, 1, MOST_AVERAGED)), np.hanning(size)
    blocks = [cut.samples[start : start + length] for start in starts]
    blocks = [np.pad(block, (0, length - len(block))).reshape(-1, size) for block in blocks]
    power = fft.fftshift(np.mean(np.abs(fft.fft(np.array(blocks) * window / window.sum(), 2 * size)) ** 2, axis=1), 1)
    scale, unit = _unit(width, PREFIXES, "Hz")
    frequencies = fft.fftshift(fft.fftfreq(2 * size, 1 / cut.sample_rate)) / scale
    shown = np.abs(frequencies) <= 0.8 * width / scale
    frequencies, power = frequencies[shown], power[:, shown]
    floor, peak = np.percentile(decibels(power), [15, 99.9])
    seconds, time_unit = _unit(cut.end - cut.start, TIME_UNITS)
    extent = 0, (cut.end - cut.start) / seconds, frequencies[0], frequencies[-1]
    axes.imshow(decibels(power).T, extent=extent, origin="lower", aspect="auto", vmin=max(floor, peak - 60), vmax=peak)
    axes.set(title="Spectrogram", xlabel=f"{time_unit} from {cut.start:.6g} s", ylabel=f"{unit} from its frequency")
    side.plot(frequencies, decibels(power.mean(axis=0)), color=INK, linewidth=1)
    side.axvspan(-width / 2 / scale, width / 2 / scale, color=INK, alpha=0.08, linewidth=0)
    side.set(title="Spectrum", xlabel=f"{unit}; the occupied band is shaded", ylabel="dB of full scale in a bin")


def _eye(axes: Axes, read: Callable[[np.ndarray], np.ndarray], instants: np.ndarray, period: float, unit: str) -> None:
    offsets = np.linspace(-1, 1, 33)
    traces = read(instants[:: len(instants) // EYE_TRACES + 1, None] + offsets * period)
    axes.plot(offsets, traces.T, color=INK, alpha=0.15, linewidth=0.8)
    low, high = np.quantile(traces, [0.005, 0.995])
    axes.set(
        title="Eye", xlabel="symbols", ylabel=unit, xlim=(-1, 1), ylim=(1.2 * low - 0.2 * high, 1.2 * high - 0.2 * low)
    )


def _tones(first: Axes, second: Axes, inspection: Inspection, tones: Tones) -> None:
    excerpt, levels = inspection.measurement.excerpt, tones.levels
    period, (scale, unit) = excerpt.rate / tones.symbol_rate, _unit(2 * tones.deviation, PREFIXES, "Hz")
    span, instants = (
        period * (1 if levels.order > 2 and tones.modulation_index < 0.5 else 0.5),
        tones.instants[levels.used],
    )
    _eye(first, lambda times: (mean_frequency(excerpt, times, span) - levels.centre) / scale, instants, period, unit)
    middle = (levels.order - 1) / 2
    places = (levels.values[levels.used] - middle) * levels.spacing / scale
    reach = (middle + 0.8) * levels.spacing / scale
    second.hist(places, max(60, 10 * levels.order), range=(-reach, reach), color=INK)
    second.set(title=f"{levels.order} tones", xlabel=unit, ylabel="symbols")


def _keying(first: Axes, second: Axes, keying: Keying) -> None:
    instants, envelope = keying.timing.symbols(keying.runs)[0], keying.envelope
    _eye(
        first,
        lambda times: interpolated(envelope.trace, times) / envelope.high,
        instants,
        keying.timing.unit,
        "envelope",
    )
    units = keying.runs.lengths / keying.timing.unit
    for is_on, name, colour in ((True, "on", INK), (False, "off", ACCENT)):
        second.hist(units[keying.runs.is_on == is_on], 110, range=(0, 11), color=colour, alpha=0.75, label=name)
    second.set(title="Pulse lengths", xlabel="chips", ylabel="runs")
    second.legend(frameon=False)


def _constellation(first: Axes, second: Axes, inspection: Inspection) -> None:
    assert inspection.lock
    lock = inspection.lock
    first.plot(lock.values.real, lock.values.imag, ".", color=INK, markersize=2, alpha=0.4)
    first.plot(lock.points.real, lock.points.imag, "+", color=ACCENT, markersize=5)
    reach = 0.55 + np.abs(lock.points).max()
    first.set(title=f"Constellation, locked as {lock.name}", xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    rate = inspection.measurement.symbol_rate or 1
    offsets = smoothed(np.diff(lock.carrier), len(lock.carrier) / 8) * rate
    seconds, unit = _unit(len(offsets) / rate, TIME_UNITS)
    second.plot(np.arange(len(offsets)) / rate / seconds, offsets - offsets.mean(), color=INK)
    second.set(title="Carrier", xlabel=unit, ylabel="Hz from its mean")


def _echo(first: Axes, second: Axes, inspection: Inspection) -> None:
    excerpt = inspection.measurement.excerpt
    useful = 1 / inspection.measurement.details["subcarrier_spacing"]
    lag, (seconds, unit) = round(useful * excerpt.rate), _unit(useful, TIME_UNITS)
    spectrum = whitened(excerpt)
    echo, step = np.abs(fft.ifft(np.abs(spectrum) ** 2)), 1 / excerpt.rate / seconds
    first.plot(np.arange(2 * lag) * step, echo[: 2 * lag] / echo[0], color=INK, linewidth=0.8)
    first.set(title="Autocorrelation: a peak at the useful length", xlabel=unit, ylim=(0, 2 * echo[lag] / echo[0]))
    samples = fft.ifft(spectrum)[: min(len(excerpt.samples), 13 * lag)]
    likeness = np.abs(smoothed(samples[lag:] * samples[:-lag].conj(), lag / 10)) / np.mean(np.abs(samples) ** 2)
    second.plot(np.arange(len(likeness)) * step, likeness, color=INK, linewidth=0.8)
    second.set(title="Likeness at that lag: the prefixes", xlabel=unit)


def _traces(first: Axes, second: Axes, inspection: Inspection) -> None:
    """For what has no symbols: the loudest short stretch, as an AM and an FM detector see it."""
    excerpt = inspection.measurement.excerpt
    length = int(TRACE_CYCLES * excerpt.cycle)
    middle = int(smoothed(excerpt.power, min(length, len(excerpt.power))).argmax())
    excerpt = excerpt.part(min(middle - length // 2, len(excerpt.samples) - length), middle + length // 2)
    (seconds, time_unit), (scale, unit) = _unit(excerpt.duration, TIME_UNITS), _unit(excerpt.bandwidth, PREFIXES, "Hz")
    times, reach = np.arange(len(excerpt.samples)) / excerpt.rate / seconds, 0.8 * excerpt.bandwidth / scale
    first.plot(times, np.abs(excerpt.samples), color=INK, linewidth=0.7)
    first.set(title="Envelope", xlabel=time_unit, ylim=(0, None))
    second.plot(times[1:], smoothed(excerpt.frequency, excerpt.cycle) / scale, color=INK, linewidth=0.7)
    second.set(title="Frequency", xlabel=time_unit, ylabel=unit, ylim=(-reach, reach))


def _timing(axes: Axes, inspection: Inspection) -> None:
    times, level = inspection.envelope.T
    origin, (seconds, unit) = inspection.cut.start, _unit(np.ptp(times), TIME_UNITS)
    floor = max(-60, np.quantile(level, 0.01) - 5)
    spans = [((start - origin) / seconds, (end - start) / seconds) for start, end in inspection.bursts]
    axes.broken_barh(spans, (floor, 12 - floor), color=ACCENT, alpha=0.15, linewidth=0)
    axes.plot((times - origin) / seconds, level, color=INK, linewidth=0.7)
    axes.set(title="Bursts", xlabel=f"{unit} from {origin:.6g} s", ylabel="dB", ylim=(floor, 12))


def evidence_figure(inspection: Inspection) -> Figure:
    figure = Figure(figsize=(12, 6.6), layout="constrained")
    axes = figure.subplot_mosaic("AAB\nCDE")
    _spectra(axes["A"], axes["B"], inspection)
    found, pair = inspection.measurement.found, (axes["C"], axes["D"])
    if isinstance(found, Tones):
        _tones(*pair, inspection, found)
    elif isinstance(found, Keying):
        _keying(*pair, found)
    elif inspection.lock:
        _constellation(*pair, inspection)
    elif inspection.measurement.kind == OFDM:
        _echo(*pair, inspection)
    else:
        _traces(*pair, inspection)
    _timing(axes["E"], inspection)
    return figure

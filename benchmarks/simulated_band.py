"""A band of beacons, stations and a hopper with its truth: as samples, or as the results that a scan would give."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gnuradio.amr.training.synth.air import Emission, at_antenna, transmit
from gnuradio.amr.training.synth.draws import tone, white_noise
from gnuradio.amr.units import iso_time

RATE, CENTER = 400e3, 433.9e6
DAY, MIDNIGHT = 86400, 1735689600  # 2025-01-01
HOP_CHANNELS, HOPS = tuple(120e3 + 6e3 * step for step in range(12)), 60
LABELS = ["2FSK", "OOK", "MSK", "QPSK", "4FSK", "BPSK"]


@dataclass(frozen=True)
class Transmitter:
    label: str
    offsets: tuple[float, ...]  # Hz from the centre; a hopper has several
    bandwidth: float
    snr_db: float
    duration: float  # the longest, of a station's overs
    period: float | None  # None for a station
    pause: float = 0.0  # the mean, between a station's overs or a hopper's sessions
    appears: float = 0.0  # seconds after the first midnight


class Transmission(NamedTuple):
    start: float  # seconds after the first midnight
    duration: float
    offset: float
    transmitter: Transmitter


def band_plan(rng: np.random.Generator, pace: float) -> list[Transmitter]:
    """33 emitters. Beacons' periods are 2.5 to 7 times `pace` seconds."""

    def beacon(offset: float, **given: Any) -> Transmitter:
        drawn = {"label": rng.choice(LABELS), "bandwidth": rng.uniform(4.5e3, 6e3), "snr_db": rng.uniform(16, 32)}
        drawn |= {"duration": rng.uniform(0.1, 0.4), "period": pace * rng.uniform(2.5, 7)}
        return Transmitter(offsets=(offset,), **(drawn | given))

    offsets = rng.permutation(np.arange(-185e3, 110e3, 10e3)).tolist()
    plan = [beacon(offsets.pop()) for _ in range(22)]
    plan += [Transmitter("FM", (offsets.pop(),), 6e3, rng.uniform(20, 30), 4.0, None, 8 * pace) for _ in range(4)]
    plan += [beacon(offsets.pop(), appears=DAY + rng.uniform(0, DAY / 2)) for _ in range(2)]
    # Two that differ only in power and period, and a newcomer on a channel that is in use.
    like = {"label": "2FSK", "bandwidth": 5e3, "duration": 0.12}
    plan += [beacon(offsets[0], snr_db=snr, period=pace * period, **like) for snr, period in ((20, 4.7), (27, 6.9))]
    plan += [beacon(offsets[1], snr_db=18, period=pace * 5.3, **like)]
    plan += [beacon(offsets[1], label="QPSK", snr_db=26, duration=0.1, period=pace * 6.1, appears=1.25 * DAY)]
    return [*plan, Transmitter("MSK", HOP_CHANNELS, 4e3, 24, 0.15, 0.25, 20 * pace)]


def transmissions(rng: np.random.Generator, plan: list[Transmitter], start: float, end: float) -> list[Transmission]:
    """Those that begin between the two times. Two on one channel wait for each other, and so miss a turn."""
    sent = []
    for each in plan:
        if each.period is None:
            time = start + rng.exponential(each.pause)
            while time < end:
                sent.append(Transmission(time, rng.uniform(0.3, 1) * each.duration, each.offsets[0], each))
                time += sent[-1].duration + 1.5 + rng.exponential(each.pause)
        elif len(each.offsets) == 1:
            phase = each.snr_db % 1 * each.period
            turns = np.arange(np.ceil((max(start, each.appears) - phase) / each.period), (end - phase) / each.period)
            times = phase + (turns + rng.normal(0, 0.001, len(turns))) * each.period
            sent += [Transmission(time, each.duration, each.offsets[0], each) for time in times.tolist()]
        else:
            time = start + rng.uniform(0, 1)
            while time < end:
                channels = np.cumsum(rng.integers(1, len(each.offsets), HOPS)) % len(each.offsets)
                times = (time + np.arange(HOPS) * each.period).tolist()
                sent += [
                    Transmission(at, each.duration, each.offsets[n], each)
                    for at, n in zip(times, channels, strict=True)
                ]
                time = times[-1] + 1 + rng.exponential(each.pause)
    kept, busy_until = [], dict[float, float]()
    for one in sorted(sent, key=lambda one: one.start):
        if start <= one.start < end and (
            one.start > busy_until.get(one.offset, -1) or len(one.transmitter.offsets) > 1
        ):
            kept.append(one._replace(duration=min(one.duration, end - one.start)))
            busy_until[one.offset] = one.start + one.duration + 0.3
    return kept


def result(rng: np.random.Generator, number: int, start: float, sent: Transmission, **given: Any) -> dict[str, Any]:
    """With a detector's errors, fading, and one label in twenty wrong."""
    own, fade = sent.transmitter, rng.normal(0, 1 if sent.transmitter.period else 3)
    label, confidence = (own.label, 0.95) if rng.random() > 0.05 else (str(rng.choice([*LABELS, "unknown"])), 0.55)
    bandwidth = own.bandwidth * np.exp(rng.normal(0, 0.08))
    return {
        **{"signal_id": number, "start": start, "time": None, "duration": sent.duration * (1 + rng.normal(0, 0.003))},
        **{"frequency": CENTER + sent.offset + rng.normal(0, 0.03 * bandwidth), "bandwidth": bandwidth},
        **{"bandwidth_3db": bandwidth / 2, "power_db": own.snr_db + fade - 70, "snr_db": own.snr_db + fade},
        **{"symbol_rate": None, "label": str(label), "confidence": confidence, "uncertainty": 0.1, "path": "fast"},
        **{"system": None, "emitter_id": None, "details": {}, "final": True, **given},
    }


@cache
def _waveform(own: Transmitter) -> np.ndarray:
    """The generator's first that fits its channel, and that is on for the whole duration as the truth says it is."""
    length, rng = round(own.duration * RATE), np.random.default_rng(round(1000 * own.snr_db + abs(own.offsets[0])))
    while True:
        emission = Emission(str(own.label), 0, own.bandwidth / RATE, own.snr_db, 0, length)
        transmit(rng, emission, impaired=False)
        waveform = at_antenna([emission], length)
        power = np.abs(np.fft.fft(waveform)) ** 2
        levels = [np.abs(part).max() for part in np.array_split(waveform, 30)]
        if (
            min(levels) > max(levels) / 4
            and power[np.abs(np.fft.fftfreq(length, 1 / RATE)) > 5e3].sum() < 0.01 * power.sum()
        ):
            return waveform


def samples(rng: np.random.Generator, sent: list[Transmission], start: float, seconds: float) -> np.ndarray:
    """Against noise of unit power. Each transmission fades a little, and is a little off its frequency."""
    band = white_noise(rng, round(seconds * RATE))
    for each in sent:
        part = band[round((each.start - start) * RATE) :][: round(each.duration * RATE)]
        waveform = _waveform(each.transmitter)[: len(part)] * np.float32(10 ** rng.normal(0, 0.04))
        part[: len(waveform)] += waveform * tone(len(waveform), (each.offset + rng.normal(0, 100)) / RATE)
    return band


def write_sigmf(path: Path, band: np.ndarray, start: float) -> Path:
    (band * np.float32(0.01)).astype(np.complex64).tofile(path.with_suffix(".sigmf-data"))
    capture = {"core:sample_start": 0, "core:frequency": CENTER, "core:datetime": iso_time(start, MIDNIGHT)}
    header = {"core:datatype": "cf32_le", "core:sample_rate": RATE, "core:version": "1.2.0"}
    path.with_suffix(".sigmf-meta").write_text(json.dumps({"global": header, "captures": [capture]}))
    return path.with_suffix(".sigmf-meta")


def comparisons(sent: list[Transmission], watched: float, emitters: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """For each transmitter, the errors of the report's emitter that is most like it, which is taken from `emitters`."""
    for own in sorted({each.transmitter for each in sent}, key=lambda own: own.offsets):
        durations = [each.duration for each in sent if each.transmitter is own]
        middle = CENTER + (own.offsets[0] + own.offsets[-1]) / 2
        near = [each for each in emitters if abs(each["frequency"] - middle) < own.bandwidth]
        found = min(
            near,
            key=lambda each: abs(each["snr_db"] - own.snr_db) + 10 * abs(np.log(each["count"] / len(durations))),
            default=None,
        )
        if found is None:
            yield {"transmitter": own, "count": 1, "occupancy": 1, "period": 1, "is_new_right": False}
            continue
        emitters.remove(found)
        period = (
            abs(found["period"] / own.period - 1)
            if found["period"] and own.period
            else float(found["period"] != own.period)
        )
        yield {
            **{"transmitter": own, "count": abs(found["count"] / len(durations) - 1), "period": period},
            **{
                "occupancy": abs(found["occupancy"] - sum(durations) / watched),
                "is_new_right": found["new"] == (own.appears >= DAY),
            },
        }

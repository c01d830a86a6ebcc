"""The `signal_detector` block."""

import threading
import time
from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np
import pmt

from gnuradio import gr

from .. import amr_python
from ..detect.settings import SIGNAL_TAG, TaggedFrame
from ..dsp.detector import DEFAULTS
from ..errors import AmrError, cause
from ..io.timeline import Dwell, Timeline
from .backlog import Backlog
from .failure import WORK_DONE, fail
from .host_clock import HostClock
from .lifetime import HeldByFlowgraph
from .tuning import radio_tags

OUTPUT_BUFFER_FRAMES = 128  # lets a Python block downstream work in large batches
FRAMES_IN_FLIGHT = 64  # when shedding; those that have left can no longer be shed
WAKE_SECONDS = 0.01  # of samples: the least that is worth a call
READ_SECONDS, READ_SAMPLES = 0.02, (1 << 13, 1 << 18)  # half of the buffer that the block asks for, and its limits
_SIGNAL = pmt.intern(SIGNAL_TAG)


class signal_detector(HeldByFlowgraph, gr.basic_block):
    """Finds signals in time and frequency, centres each, and resamples it to 2.5 times its bandwidth.

    Input: complex samples.
    Output: complex vectors of frame_length, zero after a short signal's end, each tagged `amr_signal` with a
    dictionary: signal_id, start, epoch, duration, frequency, bandwidth, power_db, snr_db, frame_rate, length,
    background, findings, more and last.

    sample_rate: Hz
    center_freq: Hz, added to every frequency
    frame_length: samples
    threshold_db: the weakest in-band SNR to report
    min_bandwidth, max_bandwidth: Hz, of the signals to report; 0 is no limit
    frames_per_second: for each signal, after its first five to eight frames
    shed: drop frames that the next block is too slow for, and count them in `shed_frames`; None does so only behind
        a Soapy, UHD, IIO or osmosdr source. Put a Copy block before a slow reader, or the scheduler holds this one up.
    host_clock: take UTC from when samples arrive, unless tags give it; None does so only behind those sources
    identify: confirm each signal's system, such as DMR, by the catalogue

    All but frame_length and the last three have a set_ method for use while running. A new rate or frequency
    closes the open signals, as do the tags rx_freq, rx_rate and rx_time. Of a tag and a setter, the later one holds.

        graph.connect(source, amr.signal_detector(sample_rate=2.4e6), amr.hybrid_classifier())
    """

    def __init__(
        self,
        sample_rate: float = DEFAULTS.sample_rate,
        center_freq: float = DEFAULTS.center_freq,
        frame_length: int = DEFAULTS.frame_length,
        threshold_db: float = DEFAULTS.threshold_db,
        min_bandwidth: float = DEFAULTS.min_bandwidth,
        max_bandwidth: float = DEFAULTS.max_bandwidth,
        frames_per_second: float = DEFAULTS.frames_per_second,
        shed: bool | None = None,
        host_clock: bool | None = None,
        identify: bool = True,
    ) -> None:
        from ..inference.measuring import MeasuringDetector  # SciPy is slow to import, and GRC imports every block

        for name, value in {"shed": shed, "host_clock": host_clock}.items():
            if value not in (None, True, False):
                raise AmrError(f"{name} is {value!r}, but must be True, False, or None for only behind a radio")
        detector = MeasuringDetector(
            identify,
            sample_rate=sample_rate,
            center_freq=center_freq,
            frame_length=frame_length,
            threshold_db=threshold_db,
            min_bandwidth=min_bandwidth,
            max_bandwidth=max_bandwidth,
            frames_per_second=frames_per_second,
        )
        super().__init__("signal_detector", [np.complex64], [(np.complex64, frame_length)])
        self.frame_length, self.shed_frames = frame_length, 0
        self.error: Exception | None = None
        self._detector, self._shed, self._sheds = detector, shed, False
        self._host_clock, self._follows_host = host_clock, False
        self.timeline, self._leaving = Timeline(), deque[TaggedFrame]()
        self._begin_stream()
        self._lock = threading.Lock()  # for the two below, which setters use from other threads
        self._given, self._changes = detector.settings, dict[str, Any]()  # whatever tags have said

        self.set_tag_propagation_policy(gr.TPP_DONT)
        self.set_min_output_buffer(0, OUTPUT_BUFFER_FRAMES)
        # The buffer upstream is made to hold two reads. With the default, waking threads costs more than the FFT.
        self.set_relative_rate(1, int(np.clip(READ_SECONDS * sample_rate, *READ_SAMPLES)))
        detector.claim_memory()

    def _begin_stream(self) -> None:
        self._radio, self._backlog, self._host = amr_python.radio_tags(), Backlog(), HostClock()
        self._tagged_epoch: float | None = None

    def _set(self, name: str, value: Any) -> None:
        with self._lock:
            self._given = replace(self._given, **{name: value})
            self._changes[name] = value

    def set_sample_rate(self, sample_rate: float) -> None:
        self._set("sample_rate", sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        self._set("center_freq", center_freq)

    def set_threshold_db(self, threshold_db: float) -> None:
        self._set("threshold_db", threshold_db)

    def set_min_bandwidth(self, min_bandwidth: float) -> None:
        self._set("min_bandwidth", min_bandwidth)

    def set_max_bandwidth(self, max_bandwidth: float) -> None:
        self._set("max_bandwidth", max_bandwidth)

    def set_frames_per_second(self, frames_per_second: float) -> None:
        self._set("frames_per_second", frames_per_second)

    def start(self) -> bool:
        has_radio = amr_python.is_fed_by_radio(self.to_basic_block())
        self._sheds = has_radio if self._shed is None else self._shed
        self._follows_host = has_radio if self._host_clock is None else self._host_clock
        return True

    def stop(self) -> bool:
        self.set_max_output_buffer(0, -1)  # GNU Radio has set it, and would shrink the buffer at the next start
        return True

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        # Asking for nothing gets general_work called once more after the input has ended.
        _, capacity, has_ended = amr_python.input_state(self.to_basic_block())
        wanted = min(int(WAKE_SECONDS * self._detector.settings.sample_rate) + 1, capacity // 2)
        return [0 if self._leaving or has_ended else wanted]

    def general_work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        if self.error:  # the detector may be half made
            return WORK_DONE
        try:
            # The input is held back until the output has drained.
            if not self._leaving and not self._read(input_items[0]) and not self._leaving:
                return WORK_DONE
            return self._write(output_items[0])
        except Exception as error:
            reason = "out of memory" if isinstance(error, MemoryError) else cause(error)
            return fail(self, AmrError(f"the detector failed: {reason}"))

    def _read(self, samples: np.ndarray) -> bool:
        """Returns whether the stream goes on."""
        waiting, capacity, has_ended = amr_python.input_state(self.to_basic_block())
        if has_ended and not waiting:
            with self._lock:
                settings = self._given  # the next stream owes nothing to this one's tags
            self._leaving += self._backlog.take() + self._detector.finish(settings)
            self._begin_stream()
            return False
        # When samples have had to wait, the time of reading them says nothing of when they came.
        if self._follows_host and (self._host.epoch is None or waiting <= capacity // 2):
            newest = self._detector.time + waiting / self._detector.settings.sample_rate
            self._host.observe(newest, time.time(), time.monotonic())
        samples = samples[: capacity // 2 + 1]  # so that the source refills the other half meanwhile
        frames = self._detect(samples)
        self.consume(0, len(samples))
        self._leaving += self._those_that_fit(frames) if self._sheds else frames
        return True

    def _detect(self, samples: np.ndarray) -> list[TaggedFrame]:
        detector, frames, first, taken = self._detector, [], self.nitems_read(0), 0
        with self._lock:
            changes, self._changes = self._changes, {}
        if changes:
            frames += detector.configure(replace(detector.settings, **changes))
        for offset, tags in radio_tags(self.get_tags_in_window(0, 0, len(samples))).items():
            frames += self._push(samples[taken : offset - first]) + self._follow(tags)
            taken = offset - first
        return frames + self._push(samples[taken:])

    def _push(self, samples: np.ndarray) -> list[TaggedFrame]:
        start, settings = self._detector.time, self._detector.settings
        frames, epoch = self._detector.push(samples), self._tagged_epoch
        if len(samples):
            epoch = self._host.epoch if epoch is None else epoch
            self.timeline.extend(Dwell(start, self._detector.time, settings.center_freq, settings.sample_rate, epoch))
        return frames

    def _follow(self, tags: list[Any]) -> list[TaggedFrame]:
        """For a radio's tags on the next sample."""
        detector, block = self._detector, self.to_basic_block()
        slack = (2 if amr_python.is_resampled(block) else 0.5) / detector.settings.sample_rate  # that moves each tag
        interrupts = self._radio.interrupt(tags, detector.time, slack)
        sample_rate, center_freq, gap, utc = self._radio.read(tags, detector.time, block)
        if utc is not None and (interrupts or self._tagged_epoch is None):
            self._tagged_epoch = utc - detector.time - gap * interrupts
        told = {"sample_rate": sample_rate, "center_freq": center_freq}
        changes = {name: value for name, value in told.items() if value is not None}
        return detector.configure(replace(detector.settings, **changes), gap) if interrupts else []

    def _those_that_fit(self, frames: list[TaggedFrame]) -> list[TaggedFrame]:
        """Never fills the output, because the scheduler would then stop calling this block."""
        if (shed := self._backlog.add(frames, self._detector.time)) and not self.shed_frames:
            self.logger.warn("the classifier cannot keep up with the radio, so some frames are left out")
        self.shed_frames += shed
        in_flight, capacity = amr_python.output_state(self.to_basic_block())
        return self._backlog.take(max(0, min(FRAMES_IN_FLIGHT, capacity // 2) - in_flight))

    def _write(self, out: np.ndarray) -> int:
        frames = [self._leaving.popleft() for _ in range(min(len(out), len(self._leaving)))]
        tags = [{**tag, "epoch": self.timeline.at(tag["start"]).epoch} for tag, _ in frames]
        for index, value in enumerate(amr_python.as_messages(tags)):
            out[index] = frames[index][1]
            self.add_item_tag(0, self.nitems_written(0) + index, _SIGNAL, value)
        return len(frames)

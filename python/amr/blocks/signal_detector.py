"""The `signal_detector` block: keywords and errors for the C++ one."""

from .. import amr_python
from ..dsp.detector import DEFAULTS, construct, refusals
from ..errors import AmrError


class signal_detector(amr_python.signal_detector):
    """Finds signals in time and frequency, centres each, and resamples it to 2.5 times its bandwidth.

    Input: complex samples.
    Output: complex vectors of frame_length, zero after a short signal's end, each tagged `amr_signal` with a
    dictionary: signal_id, start, duration, frequency, bandwidth, power_db, snr_db, frame_rate, length,
    background, more and last.

    sample_rate: Hz
    center_freq: Hz, added to every frequency
    frame_length: samples
    threshold_db: the weakest in-band SNR to report
    min_bandwidth, max_bandwidth: Hz, of the signals to report; 0 is no limit
    frames_per_second: for each signal, after its first five to eight frames
    shed: drop frames that the next block is too slow for, and count them in `shed_frames`; None does so only behind
        a Soapy, UHD, IIO or osmosdr source. Put a Copy block before a slow reader, or the scheduler holds this one up.

    All but frame_length have a set_ method for use while running. A new rate or frequency closes the open signals,
    as do the tags rx_freq, rx_rate and rx_time. Of a tag and a setter, the later one holds.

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
    ) -> None:
        if shed not in (None, True, False):
            raise AmrError(f"shed is {shed!r}, but must be True, False, or None to shed only behind a radio")
        make = super().__init__
        construct(
            lambda settings: make(settings, shed),
            sample_rate=sample_rate,
            center_freq=center_freq,
            frame_length=frame_length,
            threshold_db=threshold_db,
            min_bandwidth=min_bandwidth,
            max_bandwidth=max_bandwidth,
            frames_per_second=frames_per_second,
        )
        self.frame_length = frame_length

    @property
    def error(self) -> Exception | None:
        return AmrError(f"the detector failed: {failure}") if (failure := self._failure()) else None

    def _change(self, name: str, value: float) -> None:
        with refusals(name, value):
            self._set(name, value)

    def set_sample_rate(self, sample_rate: float) -> None:
        self._change("sample_rate", sample_rate)

    def set_center_freq(self, center_freq: float) -> None:
        self._change("center_freq", center_freq)

    def set_threshold_db(self, threshold_db: float) -> None:
        self._change("threshold_db", threshold_db)

    def set_min_bandwidth(self, min_bandwidth: float) -> None:
        self._change("min_bandwidth", min_bandwidth)

    def set_max_bandwidth(self, max_bandwidth: float) -> None:
        self._change("max_bandwidth", max_bandwidth)

    def set_frames_per_second(self, frames_per_second: float) -> None:
        self._change("frames_per_second", frames_per_second)

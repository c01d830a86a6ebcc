"""The detector's settings, and the tag on each frame that it cuts."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import TypedDict

import numpy as np

from ..errors import AmrError

OVERSAMPLING = 2.5  # a frame's sample rate ÷ its signal's bandwidth
BRIEF_CYCLES = 200  # duration × bandwidth, below which a detection may be a piece of something else
SIGNAL_TAG = "amr_signal"  # the key of the stream tag on every frame


def require(name: str, value: object, rule: str, holds: bool = True) -> None:
    if not (holds and isinstance(value, Real) and math.isfinite(value)):
        raise AmrError(f"{name} is {value!r}, but must be {rule}")


@dataclass(frozen=True)
class Settings:
    sample_rate: float = 1e6  # Hz
    center_freq: float = 0.0  # Hz, added to every frequency
    frame_length: int = 4096  # samples
    threshold_db: float = -3.0  # the weakest in-band SNR to report
    min_bandwidth: float = 0.0  # Hz; narrower signals are not reported
    max_bandwidth: float = 0.0  # Hz; wider signals are not reported; 0 is no limit
    frames_per_second: float = 1.0  # for each signal, once its first frames are out

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            require(name, value := getattr(self, name), "a number")
            if name != "frame_length":  # NumPy's narrow floats would round every frequency and time
                object.__setattr__(self, name, float(value))
        length, least, most = self.frame_length, self.min_bandwidth, self.max_bandwidth
        require("sample_rate", self.sample_rate, "above 0 Hz", self.sample_rate > 0)
        require("frame_length", length, "from 64 to 65536", isinstance(length, Integral) and 64 <= length <= 65536)
        require("min_bandwidth", least, "0 Hz or more", least >= 0)
        require("max_bandwidth", most, "above min_bandwidth, or 0 for no limit", most == 0 or most > least)
        require("frames_per_second", self.frames_per_second, "above 0", self.frames_per_second > 0)


class FrameTag(TypedDict):
    """What is known of a signal when one of its frames leaves the detector."""

    signal_id: int
    start: float  # seconds
    epoch: float | None  # UTC of the stream's time 0, in seconds since 1970, where it has a clock
    duration: float
    frequency: float  # Hz
    bandwidth: float
    power_db: float
    snr_db: float
    frame_rate: float  # this frame's sample rate, Hz
    length: int  # samples of signal; zeros follow them
    background: bool  # it may be the receiver's own noise or a scrap, and is no signal if the classifier agrees
    cues: dict[str, float] | None  # of such a signal: what else the detector knows that may settle it
    more: bool  # the next frame was cut with this one, so a result can wait for it
    last: bool  # the signal has ended


TaggedFrame = tuple[FrameTag, np.ndarray]

"""One signal, from when it is found until it has been silent for its hang time. Times are in samples."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .activity import Run, Watch
from .bands import Band
from .spectrogram import Geometry

HANG_CYCLES, LONGEST_HANG_S = 500, 2.0  # of silence, as a multiple of 1 ÷ bandwidth, and at most
PAUSE_S, LONGEST_PAUSE_S = 0.15, 1.0  # what a signal that has lasted as long is allowed; and one that has paused before
SPEECH_HZ = 4e3  # a signal no wider than this may pause for breath
UNLIKE_WIDTHS = 3.0  # the ratio of two packets' spreads
PULSE_FRAMES, PULSE_HANG_FRAMES = 3, 256  # pulses too short to resolve count as a train, however sparse


@dataclass(eq=False)
class Track:
    band: Band
    place: Geometry  # of the tile that follows it
    watch: Watch
    room: Band  # as far as halfway to its neighbours
    sample_rate: float
    start: float
    end: float
    others: Callable[[], list["Track"]]  # the signals that are open or lately ended, which it may be a part of
    snr: float = 0.0  # lately, while it is on
    energy: float = 0.0
    on_time: float = 0.0
    evidence: float = 0.0
    longest_run: float = 0.0
    longest_pause: float = 0.0
    confirmed_power: float = 0.0  # when the network last found its band
    guests: list[Band] = field(default_factory=list)  # the narrower signals that the network then saw on it
    spread: float = 0.0  # of its latest run
    misses: int = 0  # looks in a row at which the network has not found its band
    unframed: list[Run] = field(default_factory=list)
    _run_start: float = -1.0

    def extend(self, runs: Iterable[Run]) -> list[Run]:
        """Takes what is new of `runs`, and returns those that come after the hang time and so are another signal's."""
        runs = [run._replace(start=max(run.start, self.end)) for run in runs if run.end > self.end]
        for index, run in enumerate(runs):
            pause, length = run.start - self.end, run.end - run.start
            if self.on_time and (pause > self.hang or self._is_unlike(run, pause)):
                return runs[index:]
            if pause or not self.on_time:
                self._run_start = run.start
            self.longest_pause = max(self.longest_pause, pause)
            self.longest_run = max(self.longest_run, run.end - self._run_start)
            self.end, self.on_time = run.end, self.on_time + length
            self.energy, self.evidence = self.energy + run.power * length, self.evidence + run.evidence
            self.snr += (run.snr - self.snr) * length / min(self.on_time, length + 64 * self.place.hop)
            self.spread = run.spread
            self.unframed.append(run)
        return []

    def _is_unlike(self, run: Run, pause: float) -> bool:
        """Whether a packet is far wider or narrower than the last, or shows that a lone pulse began no train."""
        narrower, wider = sorted([run.spread, self.spread])
        is_packet = pause * self.band.width > HANG_CYCLES and self.band.width * self.sample_rate > SPEECH_HZ
        is_longer = self.on_time <= PULSE_FRAMES * self.place.hop < run.end - run.start
        return is_packet and (is_longer or (narrower > 0 and wider > UNLIKE_WIDTHS * narrower))

    @property
    def power(self) -> float:
        """Lately, while it is on."""
        return self.snr * self.watch.noise * self.watch.width

    @property
    def hang(self) -> float:
        """The silence that ends it."""
        second, is_pulsed = self.sample_rate, self.longest_run <= PULSE_FRAMES * self.place.hop
        return max(
            min(
                max(HANG_CYCLES / self.band.width, is_pulsed * PULSE_HANG_FRAMES * self.place.hop),
                LONGEST_HANG_S * second,
            ),
            min(self.end - self.start, PAUSE_S * second),
            min(2 * self.longest_pause, LONGEST_PAUSE_S * second),
            (self.band.width * second <= SPEECH_HZ) * LONGEST_PAUSE_S * second,
            2 * self.place.hop,
        )

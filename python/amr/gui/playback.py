"""Which moment the window shows: the present of a stream, or any of a recording."""

from ..io.samples import RecentSamples, Samples


class Playback:
    def __init__(self, samples: Samples) -> None:
        self._source = self.samples = samples  # the second stands still during a pause
        self.is_recording = not isinstance(samples, RecentSamples)
        self.position, self.is_paused, self.loops, self._passes = 0.0, False, True, 1

    @property
    def has_ended(self) -> bool:
        return self.position >= self._source.end and not self._source.is_growing

    def pause(self, is_paused: bool) -> None:
        self.is_paused = is_paused
        if isinstance(self._source, RecentSamples):
            self.samples = self._source.frozen() if is_paused else self._source
            self.position = self.samples.end
        elif self.has_ended and not is_paused:
            self.position = 0.0

    def seek(self, position: float) -> None:
        self.position = min(max(position, 0.0), self.samples.end)

    def advance(self, seconds: float) -> None:
        if not self.is_recording:
            self.position = self.samples.end
        elif not self.is_paused and self.has_ended and self.loops:
            self.position, self._passes = 0.0, self._passes + 1
        elif not self.is_paused:
            self.seek(self.position + seconds)

    def shown(self, seconds: float) -> tuple[float, float]:
        """From when to when. The start of a recording is shown whole, with the position moving through it."""
        end = max(self.position, min(seconds, self.samples.end) if self.is_recording else seconds)
        return max(end - seconds, 0.0), end

    @property
    def status(self) -> str:
        if self.is_paused:
            return "Paused" if self.is_recording or self.has_ended else "Paused; the scan goes on"
        if not self.is_recording:
            return "The stream has ended" if self.has_ended else "Live" if self.position else "Waiting for samples"
        if self.loops and self._passes > 1:
            return f"The recording has ended; playing it again (pass {self._passes})"
        return "The recording has ended" if self.has_ended and not self.loops else "Playing"

"""Remembering the latest samples of a stream, so that a signal can be cut whole although it is named late."""

from collections import deque

from .cutter import Cutter, Piece, Signal, Stretch, margin

KEPT_SECONDS, MOST_KEPT = 30.0, 1 << 24  # as long as the detector's history; in samples, 134 MB


class Tape:
    """Give it the stream's samples, and then each result of the signals to cut."""

    def __init__(self, out_rate: float | None = None) -> None:
        self._out_rate, self._stretches, self._held = out_rate, deque[Stretch](), 0
        self._cutters: dict[int, Cutter] = {}

    def __contains__(self, signal_id: int) -> bool:
        return signal_id in self._cutters

    def add(self, stretch: Stretch) -> list[Piece]:
        """The next samples, which it keeps without copying. Returns the pieces that they complete."""
        self._stretches.append(stretch)
        self._held += len(stretch.samples)
        pieces = []
        while self._held - len(self._stretches[0].samples) > min(MOST_KEPT, KEPT_SECONDS * stretch.sample_rate):
            # Whether a signal has lasted this long is not yet known, and the samples cannot wait.
            oldest = self._stretches.popleft()
            self._held -= len(oldest.samples)
            pieces += [cutter.take(oldest, oldest.end) for cutter in self._cutters.values() if cutter.next < oldest.end]
        for cutter in [cutter for cutter in self._cutters.values() if cutter.signal["final"]]:
            pieces += self._advance(cutter)
        return [piece for piece in pieces if len(piece.samples) or piece.is_last]

    def follow(self, signal: Signal) -> list[Piece]:
        """What can be cut of a signal by its latest result. The first piece begins with its margin, if that is held."""
        if signal["signal_id"] not in self._cutters:
            start = signal["start"] - margin(signal)
            if not (first := next((stretch for stretch in self._stretches if stretch.end > start), None)):
                return []
            self._cutters[signal["signal_id"]] = Cutter(signal, first, self._out_rate)
        self._cutters[signal["signal_id"]].signal = signal
        return self._advance(self._cutters[signal["signal_id"]])

    def finish(self) -> list[Piece]:
        """Where the stream ends or breaks. It closes every cut, and forgets the samples."""
        pieces = [cutter.finish() for cutter in self._cutters.values()]
        self._stretches, self._held, self._cutters = deque(), 0, {}
        return pieces

    def _advance(self, cutter: Cutter) -> list[Piece]:
        wanted = [stretch for stretch in self._stretches if stretch.end > cutter.next and stretch.start < cutter.end]
        pieces = [piece for piece in map(cutter.take, wanted) if len(piece.samples)]
        if cutter.signal["final"] and cutter.end <= self._stretches[-1].end:
            pieces.append(self._cutters.pop(cutter.signal["signal_id"]).finish())
        return pieces

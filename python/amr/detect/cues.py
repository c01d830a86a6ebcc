"""What the detector knows of a doubtful signal, for the rescorer to weigh with the classifier's verdict."""

import math

from .track import Track

CUES = (
    "score",
    "share",
    "revision",
    "from_dc",
    "duty",
    "is_steady",
    "misses",
    "is_narrow",
    "host",
    "neighbour",
    "crowd",
)
NEAR = 2.0  # of the wider signal's band: as far as its side lobes and splatter reach
LARGEST_DB = 40.0


def _excess_db(other: Track, track: Track) -> float:
    """Of the other's power density, above −LARGEST_DB."""
    theirs, own = (one.energy / (one.on_time * one.band.width) + 1e-300 for one in (other, track))
    return min(max(LARGEST_DB + 10 * math.log10(theirs / own), 0), 2 * LARGEST_DB)


def cues(track: Track, frequency: float, bandwidth: float) -> dict[str, float]:
    """Each is of the order of 1. `frequency` and `bandwidth` are as measured, in cycles a sample."""
    band, hop = track.band, track.place.hop
    near = [
        other
        for other in track.others()
        if other is not track and other.start < track.end + 2 * hop and other.end > track.start - 2 * hop
        if abs(other.band.centre - band.centre) < NEAR * max(other.band.width, band.width)
    ]
    hosts = [other for other in near if other.band.overlap(band) > band.width / 2]
    values = [
        math.log((band.score + 0.02) / (1.02 - min(band.score, 1))) / 2,
        math.log10(bandwidth) + 1.5,
        math.log(bandwidth / band.width),
        math.log10(abs(frequency) / bandwidth + 0.1),
        track.on_time / (track.end - track.start),
        track.start <= hop,
        track.misses / 2,
        band.is_narrow,
        *(max((_excess_db(other, track) for other in some), default=0) / LARGEST_DB for some in (hosts, near)),
        math.log1p(len(near)),
    ]
    return dict(zip(CUES, map(float, values), strict=True))

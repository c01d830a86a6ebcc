"""The scene network's dataset: windows of generated scenes as the detector sees them, each with its truth."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cache

import numpy as np

from ...detect.features import FEATURES, LARGEST, features
from ...detect.history import History
from ...detect.network import IS_NARROW, OUTPUTS
from ...detect.spectrogram import COLUMNS, LEAST_POOL, WINDOW, ZOOM, Geometry, Spectrogram
from ...models.runner import one_thread
from ..dataset import Dataset
from ..generation import Recipe
from ..synth.air import Emission, at_antenna, transmit
from ..synth.draws import Rng, chance, log_uniform, pick
from ..synth.plans import dense_crowd, random_plan
from ..synth.receiver import Reception, receive
from .truth import targets

LABELS = ["scene"]
FEATURE_STEPS = 127 / LARGEST  # to a unit, in the eight bits that a feature is stored in
# Bins in a column, as at ever higher sample rates, which cost ever more.
POOLS = {2: 88, 4: 8, 8: 2.5, 16: 1.2, 32: 0.6}
FEWEST_ZOOMED_FRAMES = 6
DENSE_CROWDS = {2: 0.012, 4: 0.08, 8: 0.1, 16: 0.15, 32: 0.2}  # their share of the scenes, by the bins in a column

Example = tuple[np.ndarray, np.ndarray]


@cache
def _history(bins: int) -> History:
    return History(bins, sample_rate=1e5)


def _as_zoomed(whole: Spectrogram, has_dc: bool) -> Spectrogram:
    """A whole scene standing for a zoomed tile, which saves making the rest of a band ZOOM times as wide."""
    tile = copy(whole)
    tile.geometry = Geometry(1, int(not has_dc), whole.geometry.size * ZOOM)
    return tile


def _window(history: History, samples: np.ndarray) -> Spectrogram:
    history.stft.reset()
    history.stft.push(samples, 1 << 62)
    history.stft.finish()
    history.stft.update_offset(1)
    whole = Spectrogram(history, Geometry.of(0, 0, history.bins))
    whole.advance()
    return whole


def _views(
    rng: Rng, history: History, emissions: list[Emission], reception: Reception, is_whole: bool
) -> Iterator[Example]:
    """The scene's last window, and a zoom on one of its narrow signals."""
    whole = _window(history, reception.samples)
    is_zoomed = not is_whole or chance(rng, 0.08)
    if not (seen := features(_as_zoomed(whole, has_dc=is_whole) if is_zoomed else whole, history)):
        return
    wanted = targets(emissions, reception, whole, seen[1], not is_zoomed)
    yield seen[0], wanted
    if len(narrow := np.flatnonzero(wanted[IS_NARROW] == 1)) and is_whole:
        index = round(2 * ZOOM * whole.geometry.frequency(rng.choice(narrow)))
        zoomed = Spectrogram(history, Geometry.of(1, index, history.bins))
        if len(zoomed.advance()) >= FEWEST_ZOOMED_FRAMES and (seen := features(zoomed, history)):
            yield seen[0], targets(emissions, reception, zoomed, seen[1], False)


def scene_examples(rng: Rng) -> Iterator[Example]:
    """Of one scene: as a whole, and as far as some moment within it."""
    is_whole = chance(rng, 0.68)
    pool = pick(rng, POOLS) if is_whole else pick(rng, {LEAST_POOL: 25, 4: 1})
    frames = pick(
        rng, {WINDOW: 1.0, int(log_uniform(rng, 100, WINDOW)): 1, int(log_uniform(rng, 3, 100)): 0.6 * (pool == 2)}
    )
    history, length = _history(pool * COLUMNS), (frames + 1) * pool * COLUMNS // 2
    is_dense = frames > 20 and chance(rng, DENSE_CROWDS[pool])
    emissions, tuned = (dense_crowd(rng, length, 1 / history.bins), None) if is_dense else random_plan(rng, length)
    for emission in emissions:
        transmit(rng, emission, impaired=chance(rng, 0.1 if is_dense else 0.7))
    air = at_antenna(emissions, length, folds=is_whole and chance(rng, 0.5))
    reception = receive(rng, air, tuned, is_whole)
    yield from _views(rng, history, emissions, reception, is_whole)
    if frames > 50:
        early = replace(reception, samples=reception.samples[: int(length * log_uniform(rng, 0.1, 0.8))])
        yield from _views(rng, history, emissions, early, is_whole)


def make(label: str, snr_db: float, count: int, rng: Rng) -> Dataset:
    """The examples of `count` scenes."""
    with one_thread():
        examples = [example for _ in range(count) for example in scene_examples(rng)]
    seen = np.reshape([seen for seen, _ in examples], (-1, FEATURES, COLUMNS))
    wanted = np.reshape([wanted for _, wanted in examples], (-1, OUTPUTS, COLUMNS)).astype(np.float16)
    nothing = np.zeros(len(examples), np.int8)
    return Dataset(np.rint(seen * FEATURE_STEPS).astype(np.int8), nothing, nothing, LABELS, {"targets": wanted})


RECIPE = Recipe("scenes", LABELS, [0], per_cell=75_000, per_job=100, make=make)

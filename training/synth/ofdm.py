"""OFDM: packets, broadcasts and cellular downlinks. A grid is symbols × subcarriers."""

import numpy as np
from scipy import fft

from ...models.constellations import psk, qam
from .draws import Rng, chance, log_uniform, pick
from .waveform import Waveform

BLOCK, SUBFRAME = 12, 14  # subcarriers and symbols in a cellular resource block
SYNC_BLOCKS, SYNC_PERIOD = 6, 5  # the width of a cell's synchronisation bursts, and the subframes between them


def _data(rng: Rng, count: int, used: int) -> np.ndarray:
    points = qam(pick(rng, {4: 3, 16: 2, 64: 2})) if chance(rng, 0.88) else psk(2)
    return (points / np.std(points)).astype(np.complex64)[rng.integers(len(points), size=(count, used))]


def modulated(grid: np.ndarray, size: int, prefix: int, has_gap: bool, taper: int = 0) -> np.ndarray:
    """Each symbol behind its cyclic prefix. Over `taper` samples it fades into the next; a gap leaves DC unused."""
    bins = np.arange(grid.shape[1]) - grid.shape[1] // 2
    spectrum = np.zeros((len(grid), size), np.complex64)
    spectrum[:, bins + (bins >= 0) * has_gap] = grid
    bodies = fft.ifft(spectrum, overwrite_x=True)
    symbols = np.hstack([bodies[:, size - prefix :], bodies])
    rise = np.sin(np.pi / 2 * (np.arange(taper, dtype=np.float32) + 0.5) / max(taper, 1)) ** 2
    symbols[1:, :taper] = symbols[1:, :taper] * rise + bodies[:-1, :taper] * (1 - rise)
    return symbols.ravel()


def _waveform(rng: Rng, grid: np.ndarray, prefix_share: float, load: float = 1.0) -> Waveform:
    used = grid.shape[1]
    size = fft.next_fast_len(int((4 if used < 100 else 2) * used))
    prefix = int(size * prefix_share)
    samples = modulated(grid, size, prefix, chance(rng, 0.7), int(prefix * pick(rng, {0.0: 1, 0.25: 1})))
    return Waveform(samples, (used + 1) / size, None, {"sent": grid, "size": size, "prefix": prefix, "load": load})


def _uniform(rng: Rng, cycles: float) -> Waveform:
    """Subcarriers with pilots, in packets or unbroken."""
    used = pick(rng, {52: 1.5, log_uniform(rng, 16, 700): 4, log_uniform(rng, 700, 7000): 0.6 + 3 * (cycles > 4000)})
    used = 2 * int(min(used, max(cycles / 1.8 if cycles > 4000 else cycles / 3, 24)) / 2)
    prefix = pick(rng, {1 / 4: 4, 1 / 8: 3, 1 / 14: 2 if used < 400 else 0.5, rng.uniform(0.06, 0.3): 2})
    count = int(cycles / used / (1 + prefix)) + 2
    grid = _data(rng, count, used)
    if chance(rng, 0.6):
        spacing, stagger = int(rng.integers(4, 24)), int(rng.integers(0, 4))
        pilots = np.arange(used) % spacing == (stagger * np.arange(count) % spacing)[:, None]
        grid = np.where(pilots, (rng.choice([-1, 1], used) * rng.uniform(1, 1.5)).astype(np.float32), grid)
    if count > 10 and chance(rng, 0.45):  # packets from near and far, each opening with repeating patterns
        packet, place = np.divmod(np.arange(count), int(log_uniform(rng, 8, 200)))
        gap = pick(rng, {0: 1, int(rng.integers(1, 5)): 2})
        grid[place < 4] = grid[0]
        grid[place < 2] = 2 * grid[0] * (np.arange(used) % 4 == 2)
        levels = np.exp(rng.normal(0, 0.7 * rng.random(), packet[-1] + 1))
        grid *= (levels[packet] * (place <= place.max() - gap)).astype(np.float32)[:, None]
    return _waveform(rng, grid, prefix)


def _cellular(rng: Rng, cycles: float) -> Waveform:
    """Reference symbols and control over the whole band, synchronisation in its middle, and data here and there."""
    blocks = pick(rng, {6: 1, 15: 1, 20: 1, 25: 3, 50: 3, 75: 1, 100: 3})
    blocks = max(6, min(blocks, int(cycles / BLOCK / 2)))
    used, count, skipped = blocks * BLOCK, int(cycles / blocks / BLOCK) + 2, int(rng.integers(SYNC_PERIOD * SUBFRAME))
    subframe, symbol = np.divmod(np.arange(count) + skipped, SUBFRAME)
    load, run = pick(rng, {0.0: 1, log_uniform(rng, 0.02, 0.9): 5, 1.0: 0.7}), int(log_uniform(rng, 2, blocks))
    shape = (subframe[-1] + 1, blocks // run + 1)
    scheduled = (rng.random(shape) < load) * np.exp(rng.normal(0, 0.5 * rng.random(), shape)) * log_uniform(rng, 0.7, 2)
    levels = scheduled.astype(np.float32).repeat(run * BLOCK, axis=1)[subframe, :used]
    control = symbol < rng.integers(1, 4)
    levels[control] = (rng.random((control.sum(), used // 4)) < max(load, rng.uniform(0.1, 0.4))).repeat(4, axis=1)
    middle = slice((used - SYNC_BLOCKS * BLOCK) // 2, (used + SYNC_BLOCKS * BLOCK) // 2)
    levels[(subframe % SYNC_PERIOD == 0) & (symbol >= 5) & (symbol < 7 + 4 * (subframe % 2)), middle] = 1
    spacing, first, boost = pick(rng, {6: 1, 3: 2}), int(rng.integers(3)), rng.uniform(1, 1.5)
    levels[symbol % 7 == 0, first::spacing] = levels[symbol % 7 == 4, (first + 3) % spacing :: spacing] = boost
    if count > 4 * SUBFRAME and chance(rng, 0.25):  # the uplink's turn
        levels[subframe % SYNC_PERIOD == 2] = 0
    levels[0, first::spacing] = boost  # so that it is never all silence
    return _waveform(rng, _data(rng, count, used) * levels, 1 / 14, load)


def ofdm(rng: Rng, cycles: float) -> Waveform:
    return pick(rng, {_uniform: 2, _cellular: cycles > 600})(rng, cycles)

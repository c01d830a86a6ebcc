"""Test signals in plain NumPy, independent of the generator, and a flowgraph to play them through.

Frequencies and bandwidths are in cycles a sample. Noise has unit power.
"""

from pathlib import Path

import numpy as np
import pmt
from scipy.signal import oaconvolve

from gnuradio import blocks, gr

ROOT = Path(__file__).resolve().parents[1]


def noise(rng, count):
    return (rng.standard_normal(count) + 1j * rng.standard_normal(count)) / np.sqrt(2)


def tone(count, frequency):
    return np.exp(2j * np.pi * frequency * np.arange(count))


def shaped(symbols, sps, roll_off=0.35):
    """Root-raised-cosine pulses, made in the frequency domain."""
    impulses = np.zeros(len(symbols) * sps, complex)
    impulses[::sps] = symbols
    distance = np.abs(np.fft.fftfreq(len(impulses))) * sps
    return np.fft.ifft(np.fft.fft(impulses) * np.cos(np.pi / 2 * np.clip((distance - 0.5) / roll_off + 0.5, 0, 1)))


def psk(rng, count, sps, order=4):
    return shaped(np.exp(2j * np.pi * rng.integers(order, size=count // sps + 1) / order), sps)[:count]


def fsk(rng, count, sps, index, order=2):
    levels = 2 * rng.integers(order, size=count // sps + 1) - (order - 1)
    return np.exp(1j * np.pi * index / sps * np.cumsum(np.repeat(levels, sps)))[:count]


def ook(rng, count, sps):
    bits = rng.integers(2, size=count // sps + 1)
    bits[0] = bits[(count - 1) // sps] = 1
    return np.repeat(bits, sps)[:count] + 0j


def am(rng, count, top, depth=0.25):
    message = oaconvolve(rng.standard_normal(count), np.sinc(2 * top * np.arange(-400, 401)) * np.hanning(801), "same")
    return 1 + depth * message / message.std() + 0j


def ofdm(rng, count, size, used, prefix):
    grid = np.zeros((count // size + 1, size), complex)
    grid[:, np.arange(used) - used // 2] = 1j ** rng.integers(4, size=(len(grid), used))
    symbols = np.fft.ifft(grid)
    return np.hstack([symbols[:, -prefix:], symbols]).ravel()[:count]


def placed(signal, frequency, bandwidth, snr_db, start=0, count=None):
    """`signal` at `frequency` and `snr_db` within `bandwidth`, starting `start` samples into `count`."""
    scale = np.sqrt(bandwidth * 10 ** (snr_db / 10) / np.mean(np.abs(signal) ** 2))
    padded = np.pad(signal * scale, (start, (count or start + len(signal)) - start - len(signal)))
    return padded * tone(len(padded), frequency)


def play(samples, *chain, most_items=None):
    """Run `samples` through `chain` to its end."""
    graph = gr.top_block()
    graph.connect(blocks.vector_source_c(np.asarray(samples, np.complex64)), *chain)
    graph.run(*([most_items] if most_items else []))


def results_of(samples, *chain, most_items=None):
    """The messages that the last block of `chain` publishes on `result`."""
    graph, store = gr.top_block(), blocks.message_debug()
    graph.connect(blocks.vector_source_c(np.asarray(samples, np.complex64)), *chain)
    graph.msg_connect(chain[-1], "result", store, "store")
    graph.run(*([most_items] if most_items else []))
    messages = [store.get_message(index) for index in range(store.num_messages())]
    # A message-only block may finish with its producer's last messages still in its queue.
    port = pmt.intern("store")
    messages += [store.delete_head_nowait(port) for _ in range(store.nmsgs(port))]
    return [pmt.to_python(message) for message in messages]


def framer(block):
    return blocks.stream_to_vector(gr.sizeof_gr_complex, block.frame_length)


def three_signals(rng, count=400_000):
    """QPSK at −0.3 throughout, a 2FSK burst at 0.1, and OOK at 0.35 until the very end."""
    return (
        noise(rng, count)
        + placed(psk(rng, count, 16), -0.3, 1.35 / 16, 20)
        + placed(fsk(rng, 60_000, 50, 1.5), 0.1, 2.7 / 50, 20, 100_000, count)
        + placed(ook(rng, 80_000, 100), 0.35, 0.02, 20, count - 80_000)
    )

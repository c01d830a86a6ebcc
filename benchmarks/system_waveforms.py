"""Our own waveform for any entry of the catalogue: genuine, or with the same modulation and rate but random data.

They are made from the entry itself, so they test the confirmers and not the entry's facts.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import signal

from gnuradio.amr.models.constellations import pam, qam
from gnuradio.amr.systems import packets, subcarriers, sync, timing, tones, waveforms, words
from gnuradio.amr.systems.system import System
from gnuradio.amr.training.synth import messages
from gnuradio.amr.training.synth.ofdm import modulated
from gnuradio.amr.training.synth.shaping import frequency_modulated, gaussian, pulse_shaped, root_raised_cosine

Rng = np.random.Generator
FM_DEVIATION = {"APT": 17e3}  # Hz; 3 kHz for the rest
MORSE = [".", "-", ".-", "---", "..", "-.", "...", "....", ".-.", "-..", ".-..", "-.-.", "..-", "--", ".--", "--.-"]
VARICODE = ["1", "11", "101", "111", "1011", "1101", "1111", "10101", "10111", "11011", "101011", "101101", "110111"]


class Sent(NamedTuple):
    samples: np.ndarray
    rate: float


def _fsk(levels: np.ndarray, rate: float, deviation: float, shape: str = "gaussian") -> Sent:
    """`levels` are from −1 to 1."""
    sps = 2 * max(3, int(3 * deviation / rate + 2))
    taps = {"gaussian": gaussian(sps, 0.5), "root": root_raised_cosine(sps, 0.2), "hard": np.ones(sps)}[shape]
    return Sent(frequency_modulated(pulse_shaped(levels, taps / taps.sum(), sps) * deviation / rate), sps * rate)


def _keyed(system: System, symbols: np.ndarray, rate: float) -> Sent:
    match system.modulation:
        case "2FSK" | "4FSK":
            return _fsk(symbols, rate, system.deviation or rate, "root" if system.modulation == "4FSK" else "gaussian")
        case "MSK":
            return _fsk((symbols[1:] * symbols[:-1].conj()).imag, rate, rate / 4)
        case "OOK" | "AM":
            level = symbols * (0.5 if system.modulation == "OOK" else 0.43) + 0.5
            return Sent(pulse_shaped(level + 0j, gaussian(6, 1.0 if system.modulation == "OOK" else 0.5), 6), 6 * rate)
        case "OQPSK":
            return Sent(pulse_shaped(symbols, root_raised_cosine(6, 0.6), 3), 6 * rate)
        case "8VSB":
            return Sent(pulse_shaped(symbols, root_raised_cosine(4, 0.115, 32), 2), 2 * rate)
    return Sent(pulse_shaped(symbols, root_raised_cosine(4, 0.35), 4), 4 * rate)


def _data(rng: Rng, system: System, count: int) -> np.ndarray:
    if system.modulation == "8VSB":
        return (rng.choice(pam(8), count) + 1.25) / 5 * 1j ** (np.arange(count) % 4)
    if system.modulation == "AM":
        return rng.uniform(-1, 1, count)
    modulation = "QPSK" if system.modulation == "PI2BPSK" else system.modulation
    bits = rng.integers(2, size=6 * count + 24)
    return words.symbols_of(bits, modulation)[:count] * (
        np.exp(0.25j * np.pi) if modulation != system.modulation else 1
    )


def _framed(rng: Rng, system: System, found: sync.Sync, rate: float, is_genuine: bool) -> Sent:
    """Two sync words. Without a period they come in two packets, or as far apart as the entry allows."""
    word = words.symbols_of(sync.line_coded(rng.choice(found.words), found.line_code), system.modulation)
    gap = round(found.period or min(found.within, 33_282) or 400)
    count = 2 if gap > 4 * len(word) or gap == len(word) * 2 else 2 + 200 // gap
    first = 4 * int(rng.integers(10, 40))
    symbols = _data(rng, system, first + (count - 1) * gap + len(word) + int(rng.integers(60, 160)))
    if found.line_code:
        symbols[1::2] = -symbols[: len(symbols) - 1 : 2]
    for place in range(first, first + count * gap, gap) if is_genuine else ():
        is_turning = np.iscomplexobj(word) and system.modulation != "8VSB"
        symbols[place : place + len(word)] = word * (symbols[place] / word[0] if is_turning else 1)
    return _keyed(system, symbols, rate)


def _checksum(found: packets.Packet, bits: np.ndarray) -> np.ndarray:
    polynomial = words.bits_of(found.crc)
    register, inverted = (np.resize(words.bits_of(word), len(polynomial)) for word in (found.init, found.xor))
    for bit in bits:
        register = np.append(register[1:], 0) ^ polynomial * (register[0] ^ bit)
    return register ^ inverted


def _packet(rng: Rng, found: packets.Packet) -> np.ndarray:
    least, most = map(int, found.bytes)
    size = int(rng.integers(least, min(most, 40) + 1)) if found.length_at >= 0 or found.line_code == "nrzi" else most
    bits = rng.integers(2, size=8 * size - len(words.bits_of(found.crc)))
    known = [(0, words.bits_of(start)) for start in found.starts[:1]] + [
        (112, words.bits_of(found.holds or "0"))
    ] * bool(found.holds)
    for place, part in known + [(8 * found.length_at, words.bits_of(f"{size:02X}"))] * (found.length_at >= 0):
        bits[place : place + len(part)] = part
    text, word = "".join(map(str, [*bits, *_checksum(found, bits)])), found.words[0]
    if found.line_code == "nrzi":
        flags = "".join(map(str, words.bits_of(word[:2] * 2 + word)))
        return sync.line_coded(f"0b{flags}{text.replace('11111', '111110')}{packets.FLAG * 2}", "nrzi")
    if found.line_code == "3of6":
        text = "".join(f"{packets.THREE_OF_SIX[int(text[at : at + 4], 2)]:06b}" for at in range(0, len(text), 4))
    lead = words.bits_of(word[:2] * 3 * (not found.starts) + word)
    return np.concatenate([lead, sync.line_coded(f"0b{text}", found.line_code), rng.integers(2, size=4)])


def _packets(rng: Rng, system: System, found: packets.Packet, rate: float, is_genuine: bool) -> Sent:
    chips = np.concatenate([_packet(rng, found) for _ in range(2)])
    if not is_genuine:
        is_coded = found.line_code == "manchester"
        chips = messages.manchester(rng, len(chips)) if is_coded else rng.integers(2, size=len(chips))
    return _keyed(system, 2.0 * chips - 1, rate)


def _tones(rng: Rng, system: System, found: tones.ToneSequence | tones.Code, rate: float, is_genuine: bool) -> Sent:
    if isinstance(found, tones.ToneSequence):
        numbers = rng.integers(found.tones, size=int(found.at[-1]) + len(found.sequences[-1]))
        for at, digits in zip(found.at, found.sequences, strict=True) if is_genuine else ():
            part = numbers[int(at) :][: len(digits)]
            part[:] = part - part % (found.modulo or found.tones) + np.array(list(map(int, digits)))
    elif not is_genuine:
        numbers = rng.integers(found.tones, size=400)
    elif found.character:  # each character comes again five later, between the others
        sent = np.array([rng.permutation(found.character) < found.weight for _ in range(32)]).astype(int)
        numbers = np.stack([sent[2:], sent[:-2]], axis=1).ravel()
    else:
        bits = np.tile(rng.integers(2, size=(4, found.repeat)), 3).reshape(-1, 3)
        numbers = np.bitwise_xor.accumulate(bits, axis=1) @ [4, 2, 1]
    return _fsk(2 * numbers / (found.tones - 1) - 1, rate, system.deviation, "hard")


def _keying(rng: Rng, system: System, found: timing.Keying, rate: float, is_genuine: bool) -> Sent:
    if system.modulation == "BPSK":
        text = "0" * 32 + "00".join(rng.choice(VARICODE, 70)) + "0" * 8
        bits = np.array(list(map(int, text))) if is_genuine else rng.integers(2, size=len(text))
        return Sent(pulse_shaped((-1.0 + 0j) ** np.cumsum(1 - bits), np.hanning(17), 8), 8 * rate)
    letters = ("".join({".": "10", "-": "1110"}[sign] for sign in letter) for letter in rng.choice(MORSE, 24))
    text = "".join(letter + ("000000" if rng.random() < 0.2 else "00") for letter in letters)
    chips = np.array(list(map(int, text))) if is_genuine else rng.integers(2, size=len(text))
    return Sent(pulse_shaped(chips + 0j, gaussian(16, 1.5), 16), 16 * rng.uniform(10, 28))


def _pulses(rng: Rng, system: System, found: timing.Pulses, rate: float, is_genuine: bool) -> Sent:
    (period, *lengths), rate = found.pulses[rng.integers(len(found.pulses))], 4 * found.width
    lines = 24 if system.modulation == "AM" else 12
    line, place = np.divmod(np.arange(int(lines * period * rate)) / rate, period)
    is_pulse = place < np.resize(rng.permutation(lengths * lines), lines)[line.astype(int)]
    if not is_genuine:
        step = int(min(lengths) * rate)
        is_pulse = np.repeat(rng.random(len(place) // step + 1) < is_pulse.mean(), step)[: len(place)]
    if system.modulation == "AM":
        return Sent(np.where(is_pulse, 0.15, 1) + 0j, rate)
    picture = np.repeat(rng.uniform(1500, 2300, len(place) // 20 + 1), 20)[: len(place)]
    return Sent(frequency_modulated((np.where(is_pulse, 1200, picture) - system.subcarrier) / rate), rate)


def _characters(rng: Rng, system: System, found: timing.StartStop, rate: float, is_genuine: bool) -> Sent:
    halves = np.repeat(rng.integers(2, size=(30, 8)), 2, axis=1)
    if is_genuine:
        halves[:, :2], halves[:, 12:] = 0, 1
    return _fsk(2.0 * (halves[:, :15] if is_genuine else halves).ravel() - 1, 2 * rate, rng.choice([85, 225]), "hard")


def _pilot(rng: Rng, system: System, found: waveforms.Pilot, rate: float, is_genuine: bool) -> Sent:
    times = np.arange(60_000) / 600e3
    sound = signal.resample(rng.normal(0, 22e3, 3000), len(times))
    pilot = 6750 * np.sin(2 * np.pi * found.frequency * times) * is_genuine
    return Sent(frequency_modulated((sound + pilot) / 600e3), 600e3)


def _chirps(rng: Rng, system: System, found: waveforms.Chirps, rate: float, is_genuine: bool) -> Sent:
    chips, width = 2 ** int(rng.integers(7, 11)), rng.choice([62.5e3, 125e3, 250e3])
    shifts = rng.integers(chips, size=30) / chips
    shifts[:12] = [*[0] * 8, 8 / chips, 16 / chips, 0, 0] if is_genuine else shifts[:12]
    sweeps = (np.arange(3 * chips) / 3 / chips + shifts[:, None]) % 1 - 0.5
    sweeps[10:12] *= -1 if is_genuine else 1
    return Sent(frequency_modulated(sweeps.ravel() / 3), 3 * width)


def _ofdm(rng: Rng, system: System, found: subcarriers.Subcarriers, rate: float, is_genuine: bool) -> Sent:
    spacing = system.subcarrier_spacing
    known = found.known_values()
    used = int(
        max(1.1 * system.bandwidth[0] / spacing, *(len(values) + 12 for values in known), *(np.add(found.steady, 30)))
    )
    used = len(known[0]) + 1 if known and system.bandwidth[0] / spacing < len(known[0]) < 60 else used
    grid = rng.choice(qam(4) / 2**0.5 if rng.random() < 0.7 else pam(2), (int(min(found.within or 26, 70)), used))
    if is_genuine and known:
        values = np.pad(known[rng.integers(len(known))], found.guard)
        grid[np.ix_(np.array([4, len(grid) - 4]), np.arange(len(values)) + (used - len(values)) // 2)] = values
    elif is_genuine:
        grid[:, list(map(int, found.steady))] = 4 / 3
    size = 448 * int(used * 1.6 / 448 + 1)
    return Sent(modulated(grid, size, round(size * found.prefixes[0]), has_gap=False), size * spacing)


MAKERS: dict[type, Callable[..., Sent]] = {
    sync.Sync: _framed,
    packets.Packet: _packets,
    tones.ToneSequence: _tones,
    tones.Code: _tones,
    timing.Keying: _keying,
    timing.Pulses: _pulses,
    timing.StartStop: _characters,
    waveforms.Pilot: _pilot,
    waveforms.Chirps: _chirps,
    subcarriers.Subcarriers: _ofdm,
}


def carried(sound: np.ndarray, rate: float, on: str, deviation: float = 3e3) -> Sent:
    """Audio on AM or FM."""
    sound = sound / np.abs(sound).max()
    return Sent(1 + 0.85 * sound + 0j if on == "AM" else frequency_modulated(sound * deviation / rate), rate)


def transmission(rng: Rng, system: System, is_genuine: bool = True) -> Sent:
    rate = system.symbol_rate * (1 + system.tolerance * rng.uniform(-0.5, 0.5)) or 333e3
    sent = MAKERS[type(system.confirmer)](rng, system, system.confirmer, rate, is_genuine)
    if not system.carried_on:
        return sent
    deviation = FM_DEVIATION.get(system.name, 3e3)
    factor = int(4 * (deviation + system.subcarrier) / sent.rate) + 1
    samples, rate = signal.resample_poly(sent.samples, factor, 1), sent.rate * factor
    sound = (samples * np.exp(2j * np.pi * system.subcarrier / rate * np.arange(len(samples)))).real
    return carried(sound, rate, system.carried_on, deviation)

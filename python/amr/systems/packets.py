"""Confirming a system whose sync word is too short to tell, by the checksum of the packet that follows it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..demod.fsk import Shape, matched_symbols, symbol_instants
from ..demod.line_codes import DECODERS
from .sync import SOUGHT_SYMBOLS, line_coded
from .system import Evidence, System, needs
from .trial import Trial
from .words import Hit, WordFinder, bits_of, symbols_of

CHIPS = {"": 1, "nrzi": 1, "manchester": 2, "3of6": 1.5}  # for each bit
THREE_OF_SIX = [22, 13, 14, 11, 28, 25, 26, 19, 44, 37, 38, 35, 52, 49, 50, 41]  # the chips of each nibble
FLAG, FLAG_SYMBOLS = "01111110", 900  # HDLC's, and how long they may go on before a frame
MOST_PACKETS = 3  # after which more would add nothing
MOST_DEMODULATED = 12_000  # symbols in one trial
LEAST_WORD_BITS = 6.0
PAUSE = 0.1  # of the power of the strongest word
NEAR_FLAGS = 100  # symbols
SMEAR = 0.08  # of a typical Gaussian filter


def _text(bits: np.ndarray) -> str:
    return (bits + ord("0")).astype(np.uint8).tobytes().decode()


@dataclass(frozen=True)
class Packet:
    words: tuple[str, ...]  # that come just before it
    crc: str  # the polynomial without its highest term; all that is checked is taken in the order of sending
    bytes: tuple[float, ...]  # the least and the most, with the checksum
    init: str = "0"
    xor: str = "0"
    line_code: str = ""  # of what follows the word. nrzi means HDLC, with its flags and stuffed bits.
    length_at: int = -1  # the byte that gives the length
    starts: tuple[str, ...] = ()  # one of which the packet begins with
    holds: str = ""  # bits that it has at some byte
    within: float = 0.0  # symbols

    def check(self, system: System) -> None:
        needs(system.modulation in ("2FSK", "OOK") and self.words, "packet needs words, in 2FSK or OOK")
        needs(self.line_code in CHIPS, f"the line_code of packet must be one of {', '.join(filter(None, CHIPS))}")
        needs(len(self.bytes) == 2 and 3 <= self.bytes[0] <= self.bytes[1] <= 2000, "bytes is [least, most], to 2000")
        needs(self.length_at < self.bytes[0], "length_at must lie within the shortest packet")
        for word in (self.crc, self.init, self.xor, *self.starts, self.holds or "0"):
            bits_of(word)
        self._symbols(system)

    def _symbols(self, system: System) -> list[np.ndarray]:
        code = "nrzi" if self.line_code == "nrzi" else ""
        return [symbols_of(line_coded(word, code), system.modulation) for word in self.words]

    def seconds(self, system: System, symbol_rate: float) -> float:
        return (self.within or max(SOUGHT_SYMBOLS, self._longest)) / symbol_rate

    @property
    def _longest(self) -> int:
        symbols = 8 * self.bytes[1] * CHIPS[self.line_code]
        return int(1.1 * symbols + FLAG_SYMBOLS if self.line_code == "nrzi" else symbols)

    def _chips(self, trial: Trial, finder: WordFinder, hit: Hit) -> Iterator[np.ndarray]:
        """What follows a word, as values that are positive for 1. Each is another guess at the clock."""
        count = min(self._longest, int(finder.length - hit.place - hit.length) + 1)
        places = hit.place + hit.length + np.arange(-9 * (self.line_code == "nrzi"), count)  # the flag too
        if trial.system.modulation == "OOK":
            yield from (finder.values(places + shift) - hit.offset for shift in (0, -0.2, 0.2))
            return
        first, period = max(0, int((hit.place - 8) * finder.period)), finder.period
        excerpt = finder.excerpt.part(first, int((hit.place + hit.length + count + 4) * period))
        fixed, followed = places * period - first, symbol_instants(excerpt, period)
        # The word's own gain and offset are rough, and all the rougher where it has more of one level.
        spacing, centre = 2 * (trial.system.deviation or abs(hit.gain)), 0 if trial.system.carried_on else hit.offset
        if finder.tones:
            spacing, centre = finder.tones.levels.spacing, finder.tones.levels.centre
        shape = Shape(finder.rate, 2, spacing, centre, SMEAR, length=5 if spacing < 0.85 * finder.rate else 3)
        for instants in (fixed, followed[followed > fixed[:1].sum() - period / 2]):
            yield (matched_symbols(excerpt, instants, shape) - 0.5) * np.sign(hit.gain)
        if spacing > 0.85 * finder.rate:  # where the phase may jump, or the deviation is not quite known
            yield (matched_symbols(excerpt, fixed, shape._replace(length=1)) - 0.5) * np.sign(hit.gain)

    def _packets(self, chips: np.ndarray) -> Iterator[str]:
        """The bits of each that might be there."""
        if self.line_code == "nrzi":
            for frame in re.findall(f"(?={FLAG}((?:(?!111111)[01])+?){FLAG})", _text(DECODERS["nrzi"](chips > 0))):
                yield frame.replace("111110", "11111")
            return
        bits = _text(chips > 0)
        if self.line_code == "manchester":
            bits = _text(chips[: len(chips) // 2 * 2 : 2] > chips[1::2])
        elif self.line_code == "3of6":
            codes = [int(bits[first : first + 6], 2) for first in range(0, len(bits) - 5, 6)]
            bits = "".join(f"{THREE_OF_SIX.index(code):04b}" if code in THREE_OF_SIX else "0000" for code in codes)
        if self.length_at >= 0:
            yield bits[: 8 * int("0" + bits[8 * self.length_at :][:8], 2)]
        else:
            yield from (bits[: 8 * int(length)] for length in set(self.bytes))

    def _is_whole(self, bits: str) -> bool:
        if len(bits) % 8 or not self.bytes[0] <= len(bits) // 8 <= self.bytes[1] or len(set(bits)) < 2:
            return False
        if self.starts and not bits.startswith(tuple(_text(bits_of(start)) for start in self.starts)):
            return False
        if self.holds and not re.match(f"(.{{8}})*{_text(bits_of(self.holds))}", bits):
            return False
        polynomial, register, inverted = (int(_text(bits_of(word)), 2) for word in (self.crc, self.init, self.xor))
        width = len(bits_of(self.crc))
        for bit in bits[:-width]:
            register = (register << 1 ^ polynomial * (register >> width - 1 ^ (bit == "1"))) & (1 << width) - 1
        return register ^ inverted == int(bits[-width:], 2)

    def _hits(self, system: System, finder: WordFinder) -> list[Hit]:
        """The likeliest first. A word in a pause is noise; and each run of flags is tried before any is again."""
        hits = [hit for word in self._symbols(system) for hit in finder.hits(word) if hit.bits > LEAST_WORD_BITS]
        spans = [(int(hit.place * finder.period), int(hit.length * finder.period)) for hit in hits]
        powers = [finder.excerpt.power[first:][:count].mean() for first, count in spans]
        hits = [hit for hit, power in zip(hits, powers, strict=True) if power > PAUSE * max(powers)]
        if self.line_code != "nrzi":
            return sorted(hits, key=lambda hit: -hit.bits)
        places = np.array([hit.place for hit in hits])
        runs = np.array([np.count_nonzero(np.abs(places - place) < NEAR_FLAGS) for place in places])
        kept = list[Hit]()
        for apart, index in product((FLAG_SYMBOLS / 2, NEAR_FLAGS / 2), np.argsort(-runs, kind="stable")):
            if all(abs(hits[index].place - hit.place) > apart for hit in kept):
                kept.append(hits[index])
        return kept

    def confirm(self, trial: Trial) -> Evidence | None:
        finder = WordFinder(trial)
        whole, tried, seen = dict[str, float](), 0, list[float]()
        for hit in self._hits(trial.system, finder)[: MOST_DEMODULATED // self._longest + 1]:
            if len(whole) >= MOST_PACKETS or any(abs(hit.place - place) < 8 * self.bytes[0] for place in seen):
                continue
            for chips in self._chips(trial, finder, hit):
                packets = [bits for bits in self._packets(chips) if len(bits) >= 8 * self.bytes[0]]
                tried += len(packets)
                if found := dict.fromkeys(filter(self._is_whole, packets), hit.bits):
                    whole |= found
                    seen.append(hit.place)
                    break
        if not whole:
            return None
        known = len(bits_of(self.crc)) + (
            len(bits_of(self.starts[0])) - np.log2(len(self.starts)) if self.starts else 0
        )
        known += 3 * (self.line_code == "nrzi")  # a whole number of bytes
        known += len(bits_of(self.holds)) - np.log2(self.bytes[1]) if self.holds else 0
        searched = np.log2(finder.length * len(self.words))
        bits = sum(known + max(word - searched - 1, -np.log2(tried)) for word in whole.values())
        many = f"{len(whole)} packets" if len(whole) > 1 else "a packet"
        return Evidence(float(bits), f"{many} with its sync word and a right {len(bits_of(self.crc))}-bit checksum")

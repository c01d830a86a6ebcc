"""Confirming a system by its sync words, at its frame period."""

from dataclasses import dataclass

import numpy as np

from .system import Evidence, System, needs, surprise
from .trial import Trial
from .words import Hit, WordFinder, bits_of, symbols_of

CLOCK_ERROR = 1.5e-4  # a sample clock's, and the transmitter's
SLACK = 0.7  # symbols, by which a word may seem out of place besides
SOUGHT_SYMBOLS, SOUGHT_PERIODS = 3000, 3.2  # whichever is longer
MOST_CHAINED = 60  # hits


def line_coded(word: str, line_code: str) -> np.ndarray:
    bits = bits_of(word)
    if line_code == "manchester":
        return np.column_stack([bits, 1 - bits]).ravel()
    return np.cumsum(np.append(0, 1 - bits)) % 2 if line_code == "nrzi" else bits


@dataclass(frozen=True)
class Sync:
    words: tuple[str, ...]
    period: float = 0.0  # symbols; words come whole periods apart. For OQPSK, bits.
    line_code: str = ""  # manchester, if the words are given before it
    slack: float = 0.0  # symbols, by which frames may differ from the period
    within: float = 0.0  # symbols in which a word is sure to come, if that is not a few periods

    def check(self, system: System) -> None:
        needs(self.words, "sync needs words")
        needs(self.line_code in ("", "manchester"), "the line_code of sync must be manchester")
        needs(all(np.ptp(bits_of(word)) for word in self.words), "a word must have both 0 and 1")
        self._symbols(system)

    def _symbols(self, system: System) -> list[np.ndarray]:
        return [symbols_of(line_coded(word, self.line_code), system.modulation) for word in self.words]

    def seconds(self, system: System, symbol_rate: float) -> float:
        symbols = self.within or max(SOUGHT_SYMBOLS, SOUGHT_PERIODS * self.period)
        return symbols / symbol_rate / (2 if system.modulation == "OQPSK" else 1)

    def _best_chain(self, hits: list[Hit], positions: int) -> tuple[float, list[Hit]]:
        """The first word pays for every place where it might have been, and each later one for its own few."""
        places, choice = np.array([hit.place for hit in hits]), np.log2(len(self.words))
        own = np.array([hit.bits for hit in hits]) - choice
        if self.line_code:  # other data in the same code match by the bit, and not by the chip
            bits = np.array([hit.length // 2 for hit in hits])
            own = surprise(bits - [(hit.errors + 1) // 2 for hit in hits], bits, 0.5) - 1 - choice
        totals, earlier = own - np.log2(positions), np.full(len(hits), -1)
        if self.period:
            gaps = places[:, None] - places
            frames, slack = (gaps / self.period).round(), SLACK + self.slack + CLOCK_ERROR * np.abs(gaps)
            is_due = (frames >= 1) & (np.abs(gaps - frames * self.period) < slack)
            costs = np.where(is_due, np.log2(np.maximum(1, frames * (frames + 1) * 2 * slack)), np.inf)
            for index in np.flatnonzero(is_due.any(axis=1)):
                before = int((options := totals - costs[index]).argmax())
                if options[before] + own[index] > totals[index]:
                    totals[index], earlier[index] = options[before] + own[index], before
        chain = [last := int(totals.argmax())]
        while earlier[chain[-1]] >= 0:
            chain.append(earlier[chain[-1]])
        return float(totals[last]), [hits[index] for index in chain[::-1]]

    def confirm(self, trial: Trial) -> Evidence | None:
        finder = WordFinder(trial)
        hits = [hit for word in self._symbols(trial.system) for hit in finder.hits(word)]
        if not hits:
            return None
        hits = sorted(sorted(hits, key=lambda hit: (-hit.bits, hit.place))[:MOST_CHAINED])
        bits, chain = self._best_chain(hits, finder.length)
        errors, symbols = sum(hit.errors for hit in chain), sum(hit.length for hit in chain)
        # Data that repeat can hold a short word, or nearly. Then it has the same errors each time, or comes too often.
        is_close = errors / symbols < max(0.09, 0.2 - 4 * len(chain) / symbols)
        as_good = {round(hit.place) for hit in hits if hit.bits >= np.median([link.bits for link in chain])}
        is_due = len(chain) < 3 or symbols > 20 * len(chain) or len(as_good) < 1.6 * len(chain)
        if not (is_close and is_due):
            return None
        if len(chain) == 1:
            return Evidence(bits, f"a sync word, with {errors} of its {symbols} symbols wrong")
        gap = np.median(np.diff([hit.place for hit in chain]))
        details = {"frame_period": self.period / finder.rate} if gap < 1.5 * self.period else {}
        text = f"{len(chain)} sync words at its frame period, with {errors} of their {symbols} symbols wrong"
        return Evidence(bits, text, details)

"""Families of modulations: labels that blur into each other long before they blur into any other."""

from collections import defaultdict
from collections.abc import Mapping

from ..results import CARRIER

LINEAR, KEYED = "linear", "frequency-shift keyed"
# The labels of `field` and of the papers' datasets.
FAMILIES = {
    **dict.fromkeys(["BPSK", "QPSK", "PI4DQPSK", "8PSK", "16APSK", "32APSK", "OOK", "PAM4", "DSSS"], LINEAR),
    **dict.fromkeys(["16QAM", "32QAM", "64QAM", "128QAM", "256QAM", "QAM16", "QAM64"], LINEAR),
    **dict.fromkeys(["2FSK", "MSK", "4FSK", "MFSK", "GFSK", "CPFSK", "FHSS"], KEYED),
    "OQPSK": KEYED,  # which shades into MSK, and has no clock in its envelope either
    **dict.fromkeys(["AM", "AM-DSB"], "AM"),
    **dict.fromkeys(["SSB", "AM-SSB"], "SSB"),
    **dict.fromkeys(["FM", "WBFM"], "FM"),
    **{label: label for label in (CARRIER, "PM", "pulse", "8VSB", "OFDM", "chirp")},
}


def family_chances(chances: Mapping[str, float]) -> dict[str, float]:
    """From each label's probability. A label of no family is one by itself."""
    totals = defaultdict[str, float](float)
    for label, chance in chances.items():
        totals[FAMILIES.get(label, label)] += chance
    return totals

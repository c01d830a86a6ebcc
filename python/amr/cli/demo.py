"""`gr_amr demo`."""

import argparse
from pathlib import Path

from ..atomic import replacing
from ..io.text import confidence_text, quantity
from .arguments import add_device, add_force, check_output, seed

SAMPLE_RATE, SECONDS = 2.4e6, 0.5
# Label, offset and bandwidth in Hz, SNR in dB, start and duration in seconds.
SIGNALS = [
    ("FM", -950e3, 180e3, 25, 0.0, 0.5),
    ("QPSK", -620e3, 100e3, 18, 0.0, 0.5),
    ("OOK", -400e3, 20e3, 20, 0.1, 0.08),
    ("4FSK", -250e3, 25e3, 22, 0.0, 0.5),
    ("AM", -100e3, 10e3, 28, 0.0, 0.5),
    ("chirp", 170e3, 125e3, 12, 0.2, 0.15),
    ("2FSK", 380e3, 60e3, 16, 0.05, 0.05),
    ("16QAM", 560e3, 80e3, 24, 0.0, 0.5),
    ("OFDM", 900e3, 300e3, 15, 0.3, 0.1),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=seed, default=0, help="for the messages and the noise; default: 0")
    parser.add_argument("--save", type=Path, metavar="FILE.cf32", help="also write the band, at 2.4 MS/s")
    add_device(parser)
    add_force(parser)


def run(options: argparse.Namespace) -> None:
    if options.save:
        check_output(options.save, options.force)
    import numpy as np
    from rich.console import Console
    from rich.table import Table

    from ..inference.scan import scan
    from ..training.synth.air import Emission, band
    from ..training.synth.matching import match

    sent = [
        Emission(
            label, offset / SAMPLE_RATE, width / SAMPLE_RATE, snr, int(start * SAMPLE_RATE), int(duration * SAMPLE_RATE)
        )
        for label, offset, width, snr, start, duration in SIGNALS
    ]
    samples = band(np.random.default_rng(options.seed), sent, int(SECONDS * SAMPLE_RATE), impaired=False) / 100
    if options.save:
        with replacing(options.save) as partial:
            samples.tofile(partial)
    found, unsent = match(sent, scan(samples, SAMPLE_RATE, device=options.device), SAMPLE_RATE)

    table = Table("sent", "at", "SNR", "found", "at", "SNR", "confidence", "symbol rate", box=None)
    for emission, result in [*zip(sent, found, strict=True), *((None, result) for result in unsent)]:
        cells = ["nothing", "", ""]
        if emission:
            cells = [emission.label, quantity(emission.frequency * SAMPLE_RATE, "Hz"), f"{emission.snr_db:.0f} dB"]
        if result:
            cells += [result["label"], quantity(result["frequency"], "Hz"), f"{result['snr_db']:.0f} dB"]
            cells += [confidence_text(result), quantity(result["symbol_rate"], "Bd")]
        table.add_row(*cells, *(["nothing"] * (result is None)))
    right = sum(
        result is not None and result["label"] == emission.label for emission, result in zip(sent, found, strict=True)
    )
    Console().print(table, f"{right} of {len(sent)} named right", highlight=False)

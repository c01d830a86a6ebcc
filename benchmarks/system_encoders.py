"""Systems and their look-alikes from encoders that were not written here.

./run python benchmarks/system_encoders.py [--each N] [--snr DB] [WORD ...]

It needs Debian's direwolf, minimodem, codec2, wsjtx and ebook2cw, and PySSTV from PyPI.
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import gnuradio_transmitters
import numpy as np
import program_transmitters
import soundfile
from scipy import signal
from system_waveforms import Rng, Sent, carried
from systems import systems_found

from gnuradio.amr.training.synth.shaping import frequency_modulated

TEXT = "CQ CQ DE K1ABC THE WEATHER HERE IS COLD AND WINDY"


def _scaled(name: str, bandwidth: float, rng: Rng) -> Sent:
    """Another benchmark's transmitter, at the rate that gives it this nominal bandwidth in Hz."""
    samples, share = (program_transmitters.TRANSMITTERS | gnuradio_transmitters.TRANSMITTERS)[name][0](rng)
    return Sent(samples, bandwidth / share)


def _channel_symbols(program: str, message: str, symbol_rate: float, rng: Rng) -> Sent:
    """WSJT-X prints them, and four tones one symbol rate apart are all that is left to do."""
    printed = subprocess.run([program, message], check=True, capture_output=True, text=True).stdout
    lines = re.findall(r"^[0-3 ]+$", printed.partition("Channel symbols")[2], re.MULTILINE)
    tones = np.array([int(digit) for digit in "".join(lines).replace(" ", "")])
    return Sent(frequency_modulated(np.repeat(tones - 1.5, 128) / 128), 128 * symbol_rate)


def _sideband(sound: np.ndarray, rate: float, centre: float, step: int) -> Sent:
    samples = signal.hilbert(sound) * np.exp(-2j * np.pi * centre / rate * np.arange(len(sound)))
    return Sent(signal.resample_poly(samples, 1, step), rate / step)


def _television(name: str, bandwidth: float, rng: Rng) -> Sent:
    """For longer than usual, so that it holds a whole field of ATSC or two frames of DVB-S2."""
    with mock.patch.object(gnuradio_transmitters, "_played", partial(gnuradio_transmitters._played, kept=330_000)):
        return _scaled(name, bandwidth, rng)


def _morse(rng: Rng) -> Sent:
    with tempfile.TemporaryDirectory() as folder:
        command = ["ebook2cw", "-O", "-p", "-w", str(rng.integers(15, 35)), "-o", "morse"]
        subprocess.run(
            command,
            input=TEXT,
            text=True,
            cwd=folder,
            env=os.environ | {"HOME": folder},
            check=True,
            capture_output=True,
        )
        sound, rate = soundfile.read(next(Path(folder).glob("*.ogg")))
    return _sideband(sound, rate, 600, 11)


def _picture(mode: str, is_on_fm: bool, rng: Rng) -> Sent:
    from PIL import Image
    from pysstv import color

    encoder = getattr(color, mode)
    picture = Image.fromarray(rng.integers(256, size=(12, 16, 3), dtype=np.uint8)).resize(
        (encoder.WIDTH, encoder.HEIGHT)
    )
    sound = np.fromiter(encoder(picture, 8000, 16).gen_values(), float, 10 * 8000)
    return carried(signal.resample_poly(sound, 4, 1), 32_000, "FM") if is_on_fm else _sideband(sound, 8000, 1750, 1)


# Each with the system that it is.
ENCODERS: dict[str, tuple[Callable[[Rng], Sent], str | None]] = {
    "direwolf 1200 Bd": (partial(_scaled, "direwolf 1200 Bd, on FM", 10_400), "APRS"),
    "direwolf 300 Bd": (partial(_scaled, "direwolf 300 Bd, sideband", 500), "APRS"),
    "minimodem RTTY": (partial(_scaled, "minimodem RTTY", 250), "RTTY"),
    "WSJT-X ft8sim": (partial(_scaled, "FT8", 50), "FT8"),
    "WSJT-X ft4code": (partial(_channel_symbols, "ft4code", "CQ K1ABC FN42", 12_000 / 576), "FT4"),
    "WSJT-X wsprcode": (partial(_channel_symbols, "wsprcode", "K1ABC FN42 33", 12_000 / 8192), "WSPR"),
    "ebook2cw": (_morse, "Morse"),
    "PySSTV Martin 1": (partial(_picture, "MartinM1", False), "SSTV"),
    "PySSTV PD120 on FM": (partial(_picture, "PD120", True), "SSTV"),
    "gr-dtv DVB-S2 QPSK": (partial(_television, "DVB-S2 QPSK", 1e6), "DVB-S2"),
    "gr-dtv DVB-S2 8PSK": (partial(_television, "DVB-S2 8PSK", 1e6), "DVB-S2"),
    "gr-dtv DVB-T 2k": (partial(_television, "DVB-T 2k", 64e6 / 7 * 1705 / 2048), "DVB-T"),
    "gr-dtv DVB-T 8k": (partial(_television, "DVB-T 8k", 64e6 / 7 * 1705 / 2048), "DVB-T"),
    "gr-dtv ATSC": (partial(_television, "ATSC", 4.5e6 / 286 * 684 * 1.1152 / 2), "ATSC"),
    "direwolf 9600 Bd, like AIS": (partial(_scaled, "direwolf 9600 Bd, on FM", 15_600), None),
    "minimodem Bell 103 at 100 Bd, like NAVTEX and RTTY": (partial(_scaled, "minimodem Bell 103", 500 / 3), None),
    "WSJT-X fst4sim, like FT4": (partial(_scaled, "FST4", 67 * 1.25), None),
    "gr-analog wfm_tx, with no pilot": (partial(_scaled, "wfm_tx", 180e3), None),
    "gr-digital ofdm_tx at 20 MS/s, like Wi-Fi": (partial(_scaled, "ofdm_tx", 20e6 * 53 / 64), None),
    "gr-digital gmsk_mod, like GSM": (partial(_scaled, "gmsk_mod", 1.2 * 270_833), None),
    "gr-dtv cable 64QAM, like DVB-S2": (partial(_scaled, "cable 64QAM", 6e6), None),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*", help="only encoders whose name has one of these")
    parser.add_argument("--each", type=int, default=3)
    parser.add_argument("--snr", type=float, default=15.0)
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    for name, (encoder, system) in ENCODERS.items():
        if any(word in name for word in options.words or [""]):
            found = [systems_found(rng, encoder(rng), options.snr) for _ in range(options.each)]
            right = sum(each == {system} - {None} for each in found)
            print(f"{name:52}{system or 'none':8}{right} of {len(found)}", *set().union(*found) - {system}, flush=True)


if __name__ == "__main__":
    main()

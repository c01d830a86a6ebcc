"""Transmitters that are programs, from Debian's direwolf, minimodem, codec2, wsjtx and espeak-ng.

Their audio is sent as a sideband or on FM. Each gives complex samples, and its nominal bandwidth.
"""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

Rng = np.random.Generator
Transmission = tuple[np.ndarray, float]
PACKAGES = "direwolf minimodem codec2 wsjtx espeak-ng"
WORDS = "calling any station on this frequency the weather here is cold and windy thanks for your report over"


def _text(rng: Rng, words: int) -> str:
    return " ".join(rng.choice(WORDS.split(), words))


def _call(rng: Rng) -> str:
    letters = "".join(rng.choice(list("ABCDEFGHJKLMNPRSTUVW"), 3))
    return f"CQ K{rng.integers(10)}{letters} FN{rng.integers(10, 99)}"


def _audio(command: list[str], given: bytes = b"") -> tuple[np.ndarray, int]:
    """The WAV file that a command leaves in an empty folder, and its rate."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, input=given, cwd=folder, check=True, capture_output=True)
        sound, rate = soundfile.read(next(Path(folder).glob("*.wav")))
    return np.trim_zeros(sound), rate


def speech(rng: Rng, rate: int) -> np.ndarray:
    """Filtered as for a radio, and peaking at 1."""
    voice = rng.choice(["en", "en-us+f3", "de", "es+f2"])
    sound, own = _audio(["espeak-ng", "-v", voice, "-w", "speech.wav", _text(rng, 20)])
    sound = signal.sosfilt(signal.butter(6, [300, 3000], "bandpass", fs=own, output="sos"), sound)
    sound = signal.resample_poly(sound, rate, own)
    return (sound / np.quantile(np.abs(sound), 0.995)).clip(-1, 1)


def _sideband(sound: np.ndarray, rate: int, centre: float, width: float) -> Transmission:
    """At the lowest rate that holds eight times `width`."""
    samples = signal.hilbert(sound) * np.exp(-2j * np.pi * centre / rate * np.arange(len(sound)))
    step = max(1, int(rate / width / 8))
    return signal.resample_poly(samples, 1, step), width * step / rate


def _on_fm(sound: np.ndarray, rate: int, deviation: float, top: float) -> Transmission:
    samples = np.exp(2j * np.pi * deviation / rate * np.cumsum(sound / np.abs(sound).max()))
    return samples, 2 * (deviation + top) / rate


def _packets(rng: Rng, baud: int) -> tuple[np.ndarray, int]:
    lines = "".join(f"K1ABC>APRS:{_text(rng, 30)}\n" for _ in range(3))
    return _audio(["gen_packets", "-B", str(baud), "-r", "48000", "-o", "packets.wav", "-"], lines.encode())


def minimodem(mode: str, centre: float, width: float, rng: Rng) -> Transmission:
    command = ["minimodem", "--tx", "-R", "24000", "-f", "modem.wav", mode]
    return _sideband(*_audio(command, _text(rng, 25 if mode == "rtty" else 120).upper().encode()), centre, width)


def codec2_fsk(tones: int, rng: Rng) -> Transmission:
    baud, spacing = 100, 100 * int(rng.integers(1, 4))
    command = ["fsk_mod", str(tones), "8000", str(baud), "1000", str(spacing), "-", "-"]
    bits = rng.integers(2, size=3000, dtype=np.uint8).tobytes()
    sound = np.frombuffer(subprocess.run(command, input=bits, check=True, capture_output=True).stdout, np.int16)
    return _sideband(sound / 32768, 8000, 1000 + spacing * (tones - 1) / 2, spacing * (tones - 1) + 1.2 * baud)


def wsjtx(program: str, settings: str, centre: float, width: float, rng: Rng) -> Transmission:
    """Its simulators leave out their noise at an SNR above 90 dB."""
    sound, rate = _audio([program, _call(rng), *settings.split()])
    loud = np.flatnonzero(np.abs(sound) > np.abs(sound).max() / 10)
    return _sideband(sound[loud[0] : loud[-1]], rate, centre, width)


def _voice(rng: Rng, is_am: bool) -> Transmission:
    sound = speech(rng, 16_000)
    return (1 + 0.9 * sound + 0j, 6000 / 16_000) if is_am else _sideband(sound, 16_000, 1650, 2700)


# Each with the labels that are right for it.
TRANSMITTERS: dict[str, tuple[Callable[[Rng], Transmission], str]] = {
    "direwolf 300 Bd, sideband": (lambda rng: _sideband(*_packets(rng, 300), 1700, 500), "2FSK"),
    "direwolf 1200 Bd, on FM": (lambda rng: _on_fm(*_packets(rng, 1200), 3000, 2200), "FM"),
    "direwolf 9600 Bd, on FM": (lambda rng: _on_fm(*_packets(rng, 9600), 3000, 4800), "2FSK|MSK"),
    "minimodem RTTY": (partial(minimodem, "rtty", 1500, 250), "2FSK"),
    "minimodem Bell 103": (partial(minimodem, "300", 1170, 500), "2FSK"),
    "codec2 2FSK": (partial(codec2_fsk, 2), "2FSK"),
    "codec2 4FSK": (partial(codec2_fsk, 4), "4FSK"),
    "FT8": (partial(wsjtx, "ft8sim", "1500 0 0 0 1 99", 1522, 50), "MFSK"),
    "FST4": (partial(wsjtx, "fst4sim", "15 1500 0 0 0 1 99 F", 1525, 67), "4FSK"),
    "Q65": (partial(wsjtx, "q65sim", "A 1500 0 0 0 1 15 1 99", 1715, 433), "MFSK"),
    "espeak-ng on AM": (partial(_voice, is_am=True), "AM"),
    "espeak-ng on SSB": (partial(_voice, is_am=False), "SSB"),
}

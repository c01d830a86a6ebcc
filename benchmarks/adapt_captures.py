"""`gr_amr adapt` on real protocols: labelled from the first tenth of each recording, tested on its last third.

Training and test share a recording, so its transmitter, channel and receiver may all help.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from gnuradio import amr
from gnuradio.amr.cli.main import main as gr_amr
from gnuradio.amr.dsp.detector import Detector, energy
from gnuradio.amr.io.recording import open_recording

# The class, its recording and, for a raw file, its sample rate.
PROTOCOLS = [
    ("P25", "dsd_p25p1_c4fm_cc.cu8", 48e3),
    ("P25 CQPSK", "dsd_p25p1_cqpsk_cc.cu8", 48e3),
    ("NXDN", "dsd_nxdn48.cu8", 48e3),
    ("dPMR", "dsd_dpmr.cu8", 48e3),
    ("DMR", "dmr_16k.wav", None),
    ("GSM", "gsm_941.0MHz_128.cf32", 500e3),
    ("DRM", "drm_delhi_828k.cs16", 12001),
    ("LRPT", "meteor_lrpt_288k.cu8", 288e3),
    ("Aero", "aero_10500.wav", None),
    ("DFM", "radiosonde_dfm.wav", None),
]
OTHER_RECORDINGS = [
    ("DMR", "dmr_call_48k.sigmf-data", None),
    ("GSM", "gsm_941MHz_16.cf32", 4e6),
    ("DRM", "drm_kuwait_15110k.cs16", 12001),
    ("LRPT", "meteor_lrpt_150k.wav", None),
]


def read(path: Path, rate: float | None) -> tuple[np.ndarray, float]:
    recording = open_recording(path, rate)
    return np.concatenate(list(recording.chunks())), recording.sample_rate


def test(model: Path, name: str, samples: np.ndarray, rate: float) -> tuple[bool, int, int]:
    """Whether the strongest signal is named rightly; how many of its frames are, each by itself; and its frames."""
    main = max(amr.scan(samples, rate, model), key=energy)
    found = Detector(sample_rate=rate).frames(samples)
    frames = np.array([frame for tag, frame in found if tag["signal_id"] == main["signal_id"] and tag["length"]])
    labels = Counter(verdict["label"] for verdict in amr.load_model(model).classify(frames))
    print(f"{name:10} {main['label']:10} {main['confidence']:.2f}  frames: {dict(labels)}")
    return main["label"] == name, labels[name], len(frames)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=Path, help="the folder that holds the recordings")
    parser.add_argument("--skip-silence", action="store_true", help="start each recording where its signal does")
    parser.add_argument("--unlabelled", action="store_true", help="give the middle of each recording as unlabelled")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, tests = Path(temporary), []
        for name, file, stated in PROTOCOLS:
            samples, rate = read(options.captures / file, stated)
            if options.skip_silence:
                samples = samples[np.argmax(np.abs(samples) > np.abs(samples).mean() / 2) :]
            tenth, third = len(samples) // 10, len(samples) // 3
            for place, part in {f"labelled/{name}": samples[:tenth], f"middle/{name}": samples[tenth:-third]}.items():
                (folder / place).mkdir(parents=True)
                part.tofile(folder / place / f"part_0M_{rate / 1e3:g}k.cf32")
            tests.append((name, samples[-third:], rate))
        model, more = folder / "model", ["--unlabelled", str(folder / "middle")] * options.unlabelled
        if gr_amr(["adapt", str(folder / "labelled"), *more, "--seed", options.seed, "-o", str(model)]):
            raise SystemExit(1)
        others = [(name, *read(options.captures / file, stated)) for name, file, stated in OTHER_RECORDINGS]
        for title, group in {"last thirds": tests, "other recordings": others}.items():
            right, frames_right, frames = np.sum([test(model, *entry) for entry in group], axis=0)
            print(f"{title}: {right} of {len(group)} signals, {frames_right} of {frames} frames\n")


if __name__ == "__main__":
    main()

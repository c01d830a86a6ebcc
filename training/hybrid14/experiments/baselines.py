"""Classical methods on textbook features: moments of amplitude, frequency and the samples, and a coarse spectrum."""

from collections.abc import Iterator

import numpy as np
from scipy import fft
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ....dsp.spectrum import estimate_spectrum
from ...dataset import Dataset, complex_frames
from .setting import Chart, Setting, by_snr

AT_ONCE = 256  # frames
BANDS = 32
MOST_FOR_SVM = 20_000  # frames; its training time grows with their square
NAMES = ("carrier", "ripple", "c20", "c40", "swing", "peakedness", "asymmetry", "width", "snr")

# The first that holds names the frame. The limits lie between the classes' values without noise.
RULES = {
    "AM": lambda f: f["carrier"] > 0.85,
    "OOK": lambda f: f["carrier"] > 0.55,
    "SSB": lambda f: (f["asymmetry"] > 0.8) & (f["ripple"] > 0.2),
    "DSSS": lambda f: (f["c20"] > 0.5) & (f["width"] > 0.2),
    "BPSK": lambda f: f["c20"] > 0.5,
    "OFDM": lambda f: f["ripple"] > 0.7,
    "16QAM": lambda f: f["ripple"] > 0.35,
    "QPSK": lambda f: f["c40"] > 0.5,
    "8PSK": lambda f: f["ripple"] > 0.12,
    "FHSS": lambda f: (f["width"] > 0.35) & (f["peakedness"] < 1.75),
    "2FSK": lambda f: f["peakedness"] < 1.4,
    "4FSK": lambda f: f["peakedness"] < 1.75,
    "chirp": lambda f: f["peakedness"] < 1.95,
    "FM": lambda f: f["peakedness"] >= 1.95,
}


def _features(frames: np.ndarray) -> np.ndarray:
    """The columns NAMES, then the spectrum."""
    samples = complex_frames(frames)
    level, square = np.abs(samples) ** 2, samples * samples
    frequency = np.angle(samples[:, 1:] * samples[:, :-1].conj())
    swing = frequency.var(axis=1)
    spectrum = np.abs(fft.fft(samples)) ** 2
    upper, lower = (half[:, 1:].sum(axis=1) for half in np.split(spectrum, 2, axis=1))
    found = estimate_spectrum(samples)
    columns = [
        np.abs(samples.mean(axis=1)),
        level.var(axis=1),
        np.abs(square.mean(axis=1)),
        np.abs((square * square).mean(axis=1) - 3 * square.mean(axis=1) ** 2),
        swing,
        np.mean(np.square(np.square(frequency - frequency.mean(axis=1, keepdims=True))), axis=1) / swing**2,
        np.abs(upper - lower) / (upper + lower),
        found.bandwidth,
        found.snr_db,
    ]
    return np.column_stack([*columns, np.log(spectrum.reshape(len(frames), BANDS, -1).mean(axis=2))])


def features(data: Dataset) -> np.ndarray:
    return np.concatenate([_features(data.frames[first : first + AT_ONCE]) for first in range(0, len(data), AT_ONCE)])


def by_rules(values: np.ndarray, labels: list[str]) -> np.ndarray:
    named = dict(zip(NAMES, values.T, strict=False))
    return np.select([rule(named) for rule in RULES.values()], [labels.index(label) for label in RULES], -1)


def run(setting: Setting) -> Iterator[Chart]:
    training, test = setting.training(), setting.test()
    known, unseen = features(training), features(test)
    some = np.random.default_rng(setting.seed).permutation(len(training))[:MOST_FOR_SVM]
    svm = make_pipeline(StandardScaler(), SVC(C=30)).fit(known[some], training.classes[some])
    trees = HistGradientBoostingClassifier(random_state=setting.seed).fit(known, training.classes)
    said = {"SVM": svm.predict(unseen), "trees": trees.predict(unseen), "rules": by_rules(unseen, test.labels)}
    curves = {name: by_snr(classes == test.classes, test) for name, classes in said.items()}
    yield Chart("Accuracy of classical methods", "SNR (dB)", "accuracy (%)", curves)

"""Weighing a verdict on a signal that the detector doubts: it may be noise, or a scrap of another signal.

The classifier has only ever seen whole signals, so it names a scrap with too much confidence. A small network that
also knows the detector's cues says whether the result is worth reporting, and how likely it is to be right.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache

import torch

from ..detect.cues import CUES
from ..detect.settings import FrameTag
from ..models.rescorer import read_rescorer
from ..results import NOISE, UNKNOWN, Verdict
from .families import FAMILIES, family_chances

FAMILY_NAMES = sorted({*FAMILIES.values(), "OOK"})
# A result is reported if it is probably right, or if a signal is surely there, whatever its name.
PROBABLY_RIGHT, SURELY_THERE = 0.5, 0.9
PLAIN_DB, PLAIN_CYCLES = 10.0, 1000  # SNR, and duration × bandwidth

Rescore = Callable[[FrameTag, Verdict, Mapping[str, float]], tuple[Verdict, bool]]
_network = cache(read_rescorer)


def _logit(chance: float) -> float:
    return math.log((chance + 1e-3) / (1.001 - min(chance, 1))) / 3


def inputs(tag: FrameTag, verdict: Verdict, chances: Mapping[str, float]) -> list[float]:
    """None depends on the model's own labels, so that one network serves every model."""
    assert tag["cues"]
    label, noise = verdict["label"], chances.get(NOISE, 0)
    named = {name: chance for name, chance in chances.items() if name not in (NOISE, UNKNOWN)}
    family = label if label in FAMILY_NAMES else FAMILIES.get(label)
    return [
        *(tag["cues"][name] for name in CUES),
        math.asinh(tag["snr_db"] / 8) - 1,
        min(math.log10(tag["duration"] * tag["bandwidth"]), 4.5) - 2.5,
        float(tag["last"]),
        *map(_logit, [max(named.values()), max(family_chances(named).values()), noise, chances.get(UNKNOWN, 0)]),
        float(label == UNKNOWN),
        *(float(name == family) for name in FAMILY_NAMES),
    ]


def _is_plain(tag: FrameTag) -> bool:
    """Strong, long, alone and believed by the scene network, so that it gets a result however hard it is to name."""
    assert tag["cues"]
    is_alone = tag["cues"]["score"] > 0 and not tag["cues"]["crowd"]
    return is_alone and tag["snr_db"] >= PLAIN_DB and tag["duration"] * tag["bandwidth"] >= PLAIN_CYCLES


def rescored(tag: FrameTag, verdict: Verdict, chances: Mapping[str, float]) -> tuple[Verdict, bool]:
    """The verdict, no more confident than is justified, and whether to report it. `chances` are of each label."""
    if not tag.get("cues"):
        return verdict, True
    with torch.inference_mode():
        no_signal, _, right = _network()(torch.tensor(inputs(tag, verdict, chances))).softmax(dim=0).tolist()
    # Noise is far more often the receiver's own than a jammer's, whatever the generator's mix.
    is_noise = max(chances, key=chances.__getitem__) == NOISE
    is_reported = 1 - no_signal > SURELY_THERE or (not is_noise and (right > PROBABLY_RIGHT or _is_plain(tag)))
    return {**verdict, "confidence": min(verdict["confidence"], right)}, is_reported

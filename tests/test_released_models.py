"""Models that users made with 0.2.1 keep their accuracy behind today's detector."""

import pytest
from radio import ROOT, fsk, noise, placed, psk, shaped

from gnuradio import amr

ADAPTED = ROOT.parent / "shared/data/released-0.2.1/adapted.safetensors"
COUNT = 200_000
SIGNALS = {
    "3psk": lambda rng: psk(rng, COUNT, 16, 3),
    "pam4": lambda rng: shaped(rng.choice([-3, -1, 1, 3], COUNT // 16), 16),
    "three tones": lambda rng: fsk(rng, COUNT, 40, 1, 3),
}


@pytest.mark.skipif(not ADAPTED.exists(), reason="the reference files are not distributed")
@pytest.mark.parametrize("label", SIGNALS)
def test_an_adapted_model_names_its_own_classes(rng, label):
    (result,) = amr.scan(noise(rng, COUNT) + placed(SIGNALS[label](rng), 0.17, 0.08, 22), 1e6, ADAPTED)
    assert result["label"] == label

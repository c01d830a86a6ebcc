import shutil

import numpy as np
import pytest
from system_encoders import ENCODERS
from system_waveforms import transmission
from systems import system_of

from gnuradio.amr.inference.signals import _settled
from gnuradio.amr.systems.catalogue import SHIPPED, read

ENTRIES = read(SHIPPED)
SYSTEMS = [system for forms in ENTRIES.values() for system in forms]
PROGRAMS = {
    "direwolf 1200 Bd": "gen_packets",
    "direwolf 9600 Bd, like AIS": "gen_packets",
    "minimodem RTTY": "minimodem",
    "WSJT-X ft4code": "ft4code",
    "WSJT-X wsprcode": "wsprcode",
}


@pytest.mark.parametrize("name", ENTRIES)
def test_a_system_is_named_and_random_data_like_it_are_not(name):
    rng, system = np.random.default_rng(1), ENTRIES[name][0]
    genuine, random = (system_of(rng, transmission(rng, system, each), 20, SYSTEMS) for each in (True, False))
    assert (genuine, random) == (name, None)


@pytest.mark.parametrize("name", PROGRAMS)
def test_other_peoples_encoders(rng, name):
    if not shutil.which(PROGRAMS[name]):
        pytest.skip(f"needs {PROGRAMS[name]}")
    encoder, system = ENCODERS[name]
    assert system_of(rng, encoder(rng), 15, SYSTEMS) == system


@pytest.mark.parametrize(("given", "settled"), [("unknown", "4FSK"), ("FM", "4FSK"), ("my radio", "my radio")])
def test_a_confirmed_system_settles_the_label_unless_a_user_taught_it(given, settled):
    verdict = {"label": given, "confidence": 0.5, "uncertainty": 0.5, "path": "rejected"}
    assert _settled(verdict, {"4FSK": 0.2, "FM": 0.3, "my radio": 0.5}, {"labels": "4FSK"})["label"] == settled

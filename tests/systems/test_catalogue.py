import numpy as np
import pytest
from radio import noise, placed

from gnuradio import amr
from gnuradio.amr.systems.catalogue import VARIABLE, catalogue

NAMES = """802.15.4, 5G NR, ACARS, ADS-B, AIS, ALE, APRS, APT, ATSC, Bluetooth LE, D-STAR, DAB, DCF77, DECT, DFM, DMR,
dPMR, DRM, DVB-S2, DVB-T, FLEX, FM broadcast, FT4, FT8, GSM, HFDL, Inmarsat Aero, LoRa, LRPT, LTE, M17, Morse, NAVTEX,
NXDN, P25, POCSAG, PSK31, RS41, RTTY, SSTV, TETRA, VDL2, Wi-Fi, wM-Bus, WSPR, YSF, Z-Wave"""
OWN = """version = 1
["Garage door"]
modulation = "2FSK"
symbol_rate = 10e3
deviation = 12e3
sync = { words = ["D391C2A7"], period = 300 }
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path / "own.toml"))
    return tmp_path / "own.toml"


def test_every_system_says_where_it_is_defined_and_what_decodes_it(monkeypatch):
    monkeypatch.setenv(VARIABLE, "")
    assert {system.name for system in catalogue()} == set(" ".join(NAMES.split()).split(", "))
    assert all(system.standard and system.source and system.decoder and system.bands for system in catalogue())


def test_a_user_adds_a_system_with_no_code(rng, own):
    frames = rng.integers(2, size=(4, 300))
    frames[:, :32] = np.unpackbits(np.array([0xD3, 0x91, 0xC2, 0xA7], np.uint8))
    sent = np.exp(2j * np.pi * 0.06 * np.cumsum(np.repeat(2 * frames.ravel() - 1, 20)))
    samples = noise(rng, 40_000) + placed(sent, 0.2, 0.17, 15, 8000, 40_000)
    own.write_text(OWN)
    (result,) = amr.scan(samples, 200e3)
    assert (result["system"], result["details"]["frame_period"]) == ("Garage door", 0.03)
    assert [result["system"] for result in amr.scan(samples, 200e3, identify=False)] == [None]


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("version = 1", "version = 2", "version = 1"),
        ("symbol_rate", "symbolrate", "no key 'symbolrate'"),
        ("10e3", '"fast"', "symbol_rate must be a number"),
        ('"2FSK"', '"FSK"', "modulation must be one of"),
        ('"2FSK"', '"OFDM"', "cannot be sent in OFDM"),
        ("D391C2A7", "D3Z1", "not hexadecimal"),
        ("words = [", "words = ", "not a TOML file"),
        ("sync =", "# sync =", "exactly one of sync"),
    ],
)
def test_a_mistake_names_its_file_and_its_remedy(own, good, bad, words):
    own.write_text(OWN.replace(good, bad))
    with pytest.raises(amr.AmrError, match=f"own.toml.*{words}"):
        catalogue()


def test_a_missing_file_is_an_error(own):
    with pytest.raises(amr.AmrError, match=VARIABLE):
        catalogue()

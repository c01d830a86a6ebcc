import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from radio import three_signals

from gnuradio import gr

PREFIX = Path(gr.prefix())


@pytest.mark.skipif(not (PREFIX / "include/SoapySDR").exists(), reason="needs SoapySDR's headers")
def test_live_names_a_radios_signals_until_interrupted(tmp_path, rng):
    driver = Path(__file__).with_name("replay_radio.cc")
    flags = ["-std=c++17", "-shared", "-fPIC", f"-I{PREFIX}/include", f"-L{PREFIX}/lib"]
    subprocess.run(["g++", *flags, driver, "-lSoapySDR", "-o", tmp_path / "libreplay.so"], check=True)
    (three_signals(rng) / 50).astype(np.complex64).tofile(tmp_path / "band")

    device = f"driver=replay,file={tmp_path / 'band'}"
    command = [sys.executable, "-m", "gnuradio.amr", "live", device, "--rate", "1e6", "--freq", "433e6", "--json"]
    environment = {**os.environ, "SOAPY_SDR_PLUGIN_PATH": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as live:
        results = [json.loads(live.stdout.readline()) for _ in range(8)]
        live.send_signal(signal.SIGINT)
        live.communicate(timeout=60)
    assert live.returncode == 0
    named = {(result["label"], round(result["frequency"], -4)) for result in results}
    assert named >= {("QPSK", 432.7e6), ("2FSK", 433.1e6), ("OOK", 433.35e6)}

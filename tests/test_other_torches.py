"""Versions and builds of torch, and processors, other than those that the tests run on."""

import pytest
import torch

from gnuradio.amr.cli.main import main
from gnuradio.amr.training import fitting


def test_onnx_export_names_the_torch_that_it_needs(monkeypatch, tmp_path, capfd):
    pytest.importorskip("onnxscript")
    monkeypatch.setattr(torch, "__version__", "2.6.0+cpu")
    assert main(["export", "rml2016", "-o", str(tmp_path / "a.onnx")]) == 1
    assert "needs torch 2.7, not 2.6.0" in capfd.readouterr().err and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "has_onednn", "is_reduced"),
    [("avx512f avx512bw avx512vl avx512dq", True, False), ("avx512_bf16", True, True), ("avx512_bf16", False, False)],
)
def test_bfloat16_only_where_the_processor_has_it(monkeypatch, tmp_path, flags, has_onednn, is_reduced):
    (tmp_path / "cpuinfo").write_text(f"flags\t: fpu {flags}\n")
    monkeypatch.setattr(fitting, "CPU_FEATURES", tmp_path / "cpuinfo")
    monkeypatch.setattr(fitting, "_cpu_has_bfloat16", fitting._cpu_has_bfloat16.__wrapped__)  # without its cache
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: has_onednn)
    with fitting.reduced_precision(torch.device("cpu")):
        assert (torch.ones(2, 2) @ torch.ones(2, 2)).dtype == (torch.bfloat16 if is_reduced else torch.float32)


def test_a_gpus_emulated_bfloat16_is_not_used(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    monkeypatch.setattr(torch, "autocast", lambda device, dtype, enabled: enabled)
    assert fitting.reduced_precision(torch.device("cuda")) is False

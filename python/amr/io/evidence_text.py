"""What `inspect` found, in words: the same rows for the terminal and for the page."""

from collections.abc import Callable
from typing import Any

from .text import Report, caption, confidence_text, frequency_text, printable, quantity

Row = tuple[str, str]
CLIPPED = "The receiver clipped. Lower its gain: clipping widens a signal, and can change its label and its figures."


def seconds(value: float) -> str:
    scale, unit = next((entry for entry in ((1, "s"), (1e-3, "ms")) if value >= entry[0]), (1e-6, "µs"))
    return f"{value / scale:.4g} {unit}"


DETAILS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "tones": ("tones", str),
    "deviation": ("deviation", lambda value: f"±{quantity(value, 'Hz')}"),
    "tone_spacing": ("tone spacing", lambda value: quantity(value, "Hz")),
    "roll_off": ("roll-off", "{:.2f}".format),
    "evm_db": ("EVM", "{:.1f} dB".format),
    "sideband": ("sideband", str),
    "subcarrier_spacing": ("subcarrier spacing", lambda value: quantity(value, "Hz", 4)),
    "cyclic_prefix": ("cyclic prefix", seconds),
    "spreading_factor": ("spreading factor", str),
    "line_code": ("line code", str),
    "frame_period": ("frame period", seconds),
    "ctcss": ("CTCSS tone", "{:.1f} Hz".format),
    "drift": ("drift", lambda value: quantity(value, "Hz/s")),
}


def heading(result: Report) -> str:
    return f"Signal {result['signal_id']}: {caption(result)} at {frequency_text(result['frequency'])}"


def _bursts(bursts: Report) -> str:
    if bursts["count"] < 2:
        return "one, unbroken"
    period = f", every {seconds(bursts['period'])}" if "period" in bursts else ""
    return f"{bursts['count']}, typically {seconds(bursts['duration'])} long{period}"


def rows(result: Report) -> list[Row]:
    details = result["details"]
    others = ", ".join(f"{label} {chance:.1%}" for label, chance in result.get("runners_up", {}).items())
    found = [
        ("label", f"{result['label']}, {confidence_text(result)}"),
        ("runners-up", others),
        ("system", result.get("system") and f"{result['system']}, confirmed by {result['evidence'] or 'the scan'}"),
        ("decoder", result.get("decoder")),
        ("unconfirmed candidates", ", ".join(result.get("candidates", ()))),
        ("start", f"{result['start']:.6g} s" + (f" ({result['time']})" if result.get("time") else "")),
        ("duration", seconds(result["duration"])),
        ("bandwidth", f"{quantity(result['bandwidth'], 'Hz')}; {quantity(result['bandwidth_3db'], 'Hz')} at −3 dB"),
        ("SNR", f"{result['snr_db']:.0f} dB"),
        ("symbol rate", result["symbol_rate"] and quantity(result["symbol_rate"], "Bd", 5)),
        *((name, worded(details[key])) for key, (name, worded) in DETAILS.items() if key in details),
        ("bursts", _bursts(result["bursts"])),
    ]
    return [(name, printable(text)) for name, text in found if text]


def as_text(result: Report) -> str:
    lines = [f"  {name:<23}{text}" for name, text in rows(result)]
    return "\n".join([heading(result), *lines, *[f"  {CLIPPED}"] * bool(result["details"].get("clipped"))])

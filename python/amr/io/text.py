"""Results as text."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from typing import Any

from ..results import UNKNOWN, Result
from ..units import iso_time

Report = Mapping[str, Any]  # a result; in a batch also its `file`

PREFIXES = [(1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, "")]
ROW = "{:>4} {:>9} {:>9} {:>14} {:>10} {:>6} {:>10}  {:<8} {:>10}  {:<9} {:>7} {:>8}"
HEADINGS = ("id", "start", "duration", "frequency", "bandwidth", "SNR", "symbols", "label", "confidence")
HEADER = ROW.format(*HEADINGS, "system", "emitter", "UTC")
FIRST_COLUMNS = ["signal_id", "start", "duration", "frequency", "bandwidth", "label", "confidence"]
COLUMNS = list(dict.fromkeys([*FIRST_COLUMNS, *Result.__annotations__]))
FORMULA_STARTS = ("=", "+", "-", "@")


def quantity(value: float | None, unit: str, digits: int = 3) -> str:
    """With an SI prefix, to `digits` significant digits."""
    if value is None:
        return "-"
    rounded = float(f"{value:.{digits}g}")
    scale, prefix = next((entry for entry in PREFIXES if abs(rounded) >= entry[0]), PREFIXES[-1])
    return f"{rounded / scale:.{digits}g} {prefix}{unit}"


def seconds_text(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds:.3f} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def moment(utc: float) -> str:
    """To the second, for people."""
    return str(iso_time(utc))[:19].replace("T", " ")


def settings_line(rate: float, rate_origin: str, freq: float, freq_origin: str | None, is_audio: bool = False) -> str:
    """What a table's figures rest on."""
    place = f"{quantity(freq, 'Hz', 10)} ({f'from {freq_origin}' if freq_origin else 'not stated'})"
    speed = f"{quantity(rate, 'S/s', 7)} (from {rate_origin})"
    return f"audio at {speed}, dial {place}" if is_audio else f"{speed}, centre {place}"


def printable(text: str) -> str:
    """A label from a stranger's model must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def is_undecided(label: str, confidence: float) -> bool:
    """Whether `unknown` only says that the model cannot choose, and not that the signal is outside its labels."""
    return label == UNKNOWN and confidence < 0.5


def confidence_text(result: Report) -> str:
    if result["confidence"] is None:
        return "-"
    return "undecided" if is_undecided(result["label"], result["confidence"]) else f"{result['confidence']:.0%}"


def caption(result: Report) -> str:
    """The label, and the system where there is one."""
    return printable(f"{result['label']} ({result['system']})" if result.get("system") else result["label"])


def frequency_text(frequency: float) -> str:
    return quantity(round(frequency), "Hz", 7)


def cells(result: Report) -> list[str]:
    """One for each of HEADINGS."""
    return [
        str(result["signal_id"]),
        f"{result['start']:.3f} s",
        seconds_text(result["duration"]) if result["final"] else "on air",
        frequency_text(result["frequency"]),
        quantity(result["bandwidth"], "Hz"),
        f"{result['snr_db']:.0f} dB",
        quantity(result["symbol_rate"], "Bd", 4),
        printable(result["label"]),
        confidence_text(result),
    ]


def table_row(result: Report) -> str:
    """One line under HEADER."""
    system, emitter, time = result["system"] or "-", result["emitter_id"], result["time"]
    row = ROW.format(
        *cells(result), printable(system), "-" if emitter is None else emitter, time[11:19] if time else "-"
    )
    return row + (f"  {printable(result['file'])}" if "file" in result else "")


def json_line(result: Report) -> str:
    return json.dumps(result)


def _spreadsheet_text(text: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, and some split cells at semicolons."""
    text = ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in text.split(";"))
    return printable(text)


def csv_line(values: Iterable[Any]) -> str:
    line = io.StringIO()
    plain = [json.dumps(value) if isinstance(value, dict) else value for value in values]
    safe = [_spreadsheet_text(value) if isinstance(value, str) else value for value in plain]
    csv.writer(line, lineterminator="").writerow(safe)
    return line.getvalue()

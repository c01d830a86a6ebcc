"""Results as text."""

import json

from ..results import Result

PREFIXES = [(1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, "")]
ROW = "{:>4} {:>9} {:>9} {:>14} {:>10} {:>6} {:>10}  {:<8} {:>4}"
HEADER = ROW.format("id", "start", "duration", "frequency", "bandwidth", "SNR", "symbols", "label", "sure")


def quantity(value: float | None, unit: str, digits: int = 3) -> str:
    """With an SI prefix, to `digits` significant digits."""
    if value is None:
        return "-"
    rounded = float(f"{value:.{digits}g}")
    scale, prefix = next((entry for entry in PREFIXES if abs(rounded) >= entry[0]), PREFIXES[-1])
    return f"{rounded / scale:.{digits}g} {prefix}{unit}"


def printable(text: str) -> str:
    """A label from a stranger's model must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def table_row(result: Result) -> str:
    """One line under HEADER."""
    duration = f"{result['duration']:.3f} s" if result["duration"] >= 0.1 else f"{result['duration'] * 1e3:.3g} ms"
    return ROW.format(
        result["signal_id"],
        f"{result['start']:.3f} s",
        duration if result["final"] else "on air",
        quantity(round(result["frequency"]), "Hz", 7),
        quantity(result["bandwidth"], "Hz"),
        f"{result['snr_db']:.0f} dB",
        quantity(result["symbol_rate"], "Bd", 4),
        printable(result["label"]),
        f"{result['confidence']:.0%}",
    )


class ResultPrinter:
    """Prints a table, or one JSON object a line, to standard output."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._shown: dict[int, str] = {}  # the label of each open signal
        if not as_json:
            print(HEADER, flush=True)

    def print(self, result: Result) -> None:
        print(json.dumps(result) if self._as_json else table_row(result), flush=True)

    def print_news(self, result: Result) -> None:
        """Print a signal when it is first named, when its label changes, and when it ends."""
        if result["final"] or self._shown.get(result["signal_id"]) != result["label"]:
            self.print(result)
        self._shown[result["signal_id"]] = result["label"]
        if result["final"]:
            del self._shown[result["signal_id"]]

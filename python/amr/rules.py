"""Rules that select results, such as `label=OOK|2FSK,snr_db>10,frequency>433M`. They are parsed, never evaluated."""

import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, get_args, get_type_hints

from .errors import AmrError
from .results import Result
from .units import hertz

DETAILS = {
    **dict.fromkeys(["deviation", "tone_spacing", "roll_off", "evm_db", "subcarrier_spacing", "cyclic_prefix"], float),
    **dict.fromkeys(["frame_period", "ctcss", "drift"], float),
    **{"tones": int, "spreading_factor": int, "sideband": str, "line_code": str, "clipped": bool},
}
KEYS = {key: (get_args(kind) or [kind])[0] for key, kind in get_type_hints(Result).items() if key != "details"}
KEYS |= {"new": bool}  # which `scan` and `live` set on an emitter's first signal
KEYS |= DETAILS
ORDERS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
NEARNESS = 0.01  # within which a measured number equals a given one
LONGEST_RULE = 10_000  # characters

Report = Mapping[str, Any]
Test = Callable[[Any, Report], bool]  # takes the key's value, which is not null, and the whole result


def _number(key: str, text: str) -> float:
    try:
        value = hertz(text)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise AmrError(f"{key} is a number, such as 10, 2.5e3 or 433.92M, and {text!r:.40} is not")
    return value


def _equality(key: str, text: str) -> Test:
    if KEYS[key] is str:
        return lambda value, _: value.casefold() == text.casefold()
    if KEYS[key] is bool:
        if text.lower() not in ("true", "false"):
            raise AmrError(f"{key} is true or false, not {text!r:.40}")
        return lambda value, _: value == (text.lower() == "true")
    if ":" in text:
        low, high = sorted(_number(key, edge.strip()) for edge in text.split(":", 1))
        return lambda value, _: low <= value <= high
    wanted = _number(key, text)
    if key == "frequency":
        return lambda value, result: abs(value - wanted) <= result["bandwidth"] / 2
    return lambda value, _: abs(value - wanted) <= NEARNESS * abs(wanted) * (KEYS[key] is float)


class _Condition(NamedTuple):
    key: str
    tests: list[Test]  # any of which will do
    takes_null: bool
    is_negated: bool

    @classmethod
    def parse(cls, text: str) -> "_Condition":
        if not (found := re.fullmatch(r"(\w+)\s*(!=|>=|<=|==?|>|<)\s*(\S.*)", text.strip())):
            raise AmrError(f"{text!r:.40} is not KEY=VALUE, KEY!=VALUE, KEY>VALUE or KEY<VALUE; join values with |")
        key, sign, values = found.groups()
        if key not in KEYS:
            raise AmrError(f"results have no key {key!r:.40}; they have {', '.join(KEYS)}")
        if sign in ORDERS:
            if KEYS[key] not in (int, float):
                raise AmrError(f"{key} is not a number, so it takes = or != and not {sign}")
            limit = _number(key, values)
            return cls(key, [lambda value, _: ORDERS[sign](value, limit)], False, False)
        choices = [choice.strip() for choice in values.split("|")]
        tests = [_equality(key, choice) for choice in choices if choice != "null"]
        return cls(key, tests, "null" in choices, sign == "!=")

    def holds(self, result: Report) -> bool:
        value = (result.get("details") or {} if self.key in DETAILS else result).get(self.key)
        is_met = self.takes_null if value is None else any(test(value, result) for test in self.tests)
        return is_met != self.is_negated


class Rule:
    """Called with a result, it says whether every condition holds. The empty rule selects all."""

    def __init__(self, text: str = "") -> None:
        if not isinstance(text, str) or len(text) > LONGEST_RULE:
            raise AmrError(f"a rule is text of at most {LONGEST_RULE} characters, such as 'label=FM,snr_db>10'")
        self._conditions = [_Condition.parse(part) for part in text.split(",") if part.strip()]

    def without(self, keys: Collection[str]) -> "Rule":
        """Its conditions on all other keys."""
        rule = Rule()
        rule._conditions = [condition for condition in self._conditions if condition.key not in keys]
        return rule

    def __call__(self, result: Report) -> bool:
        return all(condition.holds(result) for condition in self._conditions)

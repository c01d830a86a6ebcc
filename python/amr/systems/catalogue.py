"""Reading the catalogue that ships, and the user's own files of systems."""

import math
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from ..errors import AmrError, cause
from .packets import Packet
from .subcarriers import Subcarriers
from .sync import Sync
from .system import System, needs
from .timing import Keying, Pulses, StartStop
from .tones import Code, ToneSequence
from .waveforms import Chirps, Pilot

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

SHIPPED = Path(__file__).with_name("catalogue.toml")
VERSION = 1
VARIABLE = "GR_AMR_SYSTEMS"  # the user's files, separated as in PATH
CONFIRMERS = {
    "sync": Sync,
    "packet": Packet,
    "tone_sequence": ToneSequence,
    "code": Code,
    "subcarriers": Subcarriers,
    "pilot": Pilot,
    "chirps": Chirps,
    "keying": Keying,
    "pulses": Pulses,
    "start_stop": StartStop,
}
LONGEST_NAME = 40  # characters


def _checked(value: Any, kind: Any, key: str) -> Any:
    if get_origin(kind) is tuple:
        needs(isinstance(value, list), f"{key} must be a list")
        return tuple(_checked(item, get_args(kind)[0], key) for item in value)
    if kind is str:
        needs(isinstance(value, str), f"{key} must be text in quotes")
        return value
    is_number = type(value) in (int, kind) and math.isfinite(value) and value >= 0
    needs(is_number, f"{key} must be a {'whole ' * (kind is int)}number, 0 or more")
    return kind(value)


def _built(kind: Any, table: Any, name: str, /, **given: Any) -> Any:
    """The dataclass `kind`, from a table whose keys and types are checked against its fields."""
    needs(isinstance(table, dict), f"{name} must be a table")
    hints = {key: hint for key, hint in get_type_hints(kind).items() if key not in given}
    for key in table:
        needs(key in hints, f"{name} has no key {key!r:.40}; it takes {', '.join(hints)}")
    for field in fields(kind):
        needs(field.name in table | given or field.default is not MISSING, f"{name} needs {field.name}")
    return kind(**given, **{key: _checked(value, hints[key], key) for key, value in table.items()})


def _forms(name: str, entry: Mapping[str, Any]) -> Iterator[System]:
    """One for each symbol rate. What is carried on AM or FM may also be met as that receiver's audio."""
    keys = entry.keys() & CONFIRMERS
    needs(len(keys) == 1, f"it needs exactly one of {', '.join(CONFIRMERS)}")
    (key,) = keys
    confirmer, rates = _built(CONFIRMERS[key], entry[key], key), entry.get("symbol_rate", 0)
    for rate in rates if isinstance(rates, list) else [rates]:
        table = {other: value for other, value in entry.items() if other != key} | {"symbol_rate": rate}
        yield (system := _built(System, table, "an entry", name=name, confirmer=confirmer))
        if system.carried_on:
            yield replace(
                system, carried_on="", bandwidth=() if rate else (0.1 * system.subcarrier, 2 * system.subcarrier)
            )


def _entry(name: str, entry: Any) -> list[System]:
    needs(0 < len(name) <= LONGEST_NAME and name.isprintable(), f"a name has 1 to {LONGEST_NAME} printable characters")
    needs(isinstance(entry, dict), "it must be a table, which begins with its name in brackets")
    variants = entry.pop("variants", [])
    needs(isinstance(variants, list) and all(isinstance(other, dict) for other in variants), "variants must be tables")
    shared = {key: value for key, value in entry.items() if key not in CONFIRMERS}
    tables = [entry, *((shared if variant.keys() & CONFIRMERS else entry) | variant for variant in variants)]
    return [system for table in tables for system in _forms(name, table)]


@lru_cache(maxsize=8)
def _read(path: Path, modified: int) -> dict[str, list[System]]:
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise AmrError(f"{path} is not a TOML file ({cause(error)})") from error
    if document.pop("version", None) != VERSION:
        raise AmrError(f"{path} must begin with `version = {VERSION}`; a later version needs a later gr-amr")
    systems = {}
    for name, entry in document.items():
        try:
            systems[name] = _entry(name, entry)
        except ValueError as error:
            raise AmrError(f"{path}, system {name!r:.50}: {error}") from error
    return systems


def read(path: Path) -> dict[str, list[System]]:
    """The forms of each system in one file."""
    return _read(path, path.stat().st_mtime_ns)


def _users_files() -> list[Path]:
    if VARIABLE in os.environ:
        paths = [Path(part) for part in os.environ[VARIABLE].split(os.pathsep) if part]
        if missing := [path for path in paths if not path.is_file()]:
            raise AmrError(f"{VARIABLE} names {missing[0]}, which is not a file")
        return paths
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "gr-amr/systems.toml")  # noqa: PTH111
    return [usual] if os.access(usual, os.F_OK) else []


def catalogue() -> list[System]:
    """Every form of every system. A user's entry takes the place of a shipped one of the same name."""
    entries: dict[str, list[System]] = {}
    for path in (SHIPPED, *_users_files()):
        entries |= read(path)
    return [system for forms in entries.values() for system in forms]

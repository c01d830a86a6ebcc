"""Numbers and times as people write them."""

import re
from datetime import datetime, timedelta, timezone

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_ISO_TIME = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d(?:[.,]\d+)?))?)?)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)


def hertz(text: str) -> float:
    """A number, with k, M or G after it as rtl_sdr allows."""
    if found := re.fullmatch(r"(.*\d)\s*([kKMG])(?:Hz|S/s)?", text):
        return float(found[1]) * 1000 ** ("KMG".index(found[2].upper()) + 1)
    return float(text.removesuffix("Hz"))


def iso_time(seconds: float, epoch: float | None = 0.0) -> str | None:
    """ISO 8601 in UTC, of so many seconds after `epoch`, which counts from 1970. None if that is not known."""
    if epoch is None:
        return None
    return (_UNIX_EPOCH + timedelta(seconds=epoch + seconds)).isoformat(timespec="microseconds")[:-6] + "Z"


def unix_time(text: str) -> float:
    """Seconds since 1970, of an ISO 8601 date or time. One without a zone is UTC.

    Before Python 3.11, `datetime.fromisoformat` takes neither a Z nor SigMF's nanoseconds.
    """
    if not (found := _ISO_TIME.fullmatch(text.strip())):
        raise ValueError(f"{text!r:.40} is not a time such as 2025-01-31T12:00:00Z")
    year, month, day, hour, minute, second, zone, zone_minutes = found.groups("0")
    ahead = timedelta(hours=int(zone), minutes=int(zone_minutes) * (-1 if zone[0] == "-" else 1))
    whole = datetime(int(year), int(month), int(day), int(hour), int(minute), tzinfo=timezone(ahead))
    return whole.timestamp() + float(second.replace(",", "."))

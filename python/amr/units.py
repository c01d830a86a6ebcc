"""Numbers as people write them."""

import re


def hertz(text: str) -> float:
    """A number, with k, M or G after it as rtl_sdr allows."""
    if found := re.fullmatch(r"(.*\d)\s*([kKMG])(?:Hz|S/s)?", text):
        return float(found[1]) * 1000 ** ("KMG".index(found[2].upper()) + 1)
    return float(text.removesuffix("Hz"))

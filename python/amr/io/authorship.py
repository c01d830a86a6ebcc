"""Telling a user's SigMF annotations from ours.

IQEngine's JSON dialog drops every field outside `core:`, and an editor's "replace all" changes every copy of a label.
So the label that we gave is kept as a digest in `core:uuid`, and in plain words elsewhere for editors that drop that.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from .sigmf_meta import number

START, COUNT, LOW, HIGH = "core:sample_start", "core:sample_count", "core:freq_lower_edge", "core:freq_upper_edge"
LABEL, COMMENT, UUID = "core:label", "core:comment", "core:uuid"
SEAL_MARK = "-616d-8072-8000-"  # the middle of every UUID of ours, which is of the free-form version 8
LABEL_CHARACTERS = 20  # SigMF's recommendation
_OUR_LABEL = re.compile(r'gr-amr said "(.*)"', re.DOTALL)
_CONFIRMED = re.compile(r"\W*(ok|confirmed)\b", re.IGNORECASE)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def seal(fields: Mapping[str, Any]) -> str:
    """A UUID whose start changes when a box is moved or commented on, and whose end changes with its label."""
    box = [round(number(fields.get(key) or 0)) for key in (START, COUNT, LOW, HIGH)]
    return _digest([*box, fields.get(COMMENT)])[:8] + SEAL_MARK + _digest(str(fields.get(LABEL)).strip())


def our_label(fields: Mapping[str, Any]) -> str | None:
    """Its digest, if the annotation began as ours."""
    if SEAL_MARK in str(fields.get(UUID)):
        return str(fields[UUID])[-12:]
    for key in ("core:generator", COMMENT):
        if found := _OUR_LABEL.search(str(fields.get(key))):
            return _digest(found[1].strip())
    return _digest(str(fields["amr:label"])[:LABEL_CHARACTERS].strip()) if "amr:label" in fields else None


def users_label(fields: Mapping[str, Any]) -> str | None:
    label = str(fields.get(LABEL) or fields.get("core:description") or "").strip()  # IQEngine shows either
    is_theirs = _digest(label) != our_label(fields) or _CONFIRMED.match(str(fields.get(COMMENT)))
    return label if label and is_theirs else None


def is_untouched(fields: Mapping[str, Any]) -> bool:
    if our_label(fields) is None or users_label(fields):
        return False
    return fields.get(UUID) in (None, seal(fields))

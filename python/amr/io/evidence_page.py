"""The page that `inspect` writes: one file, with no script and nothing to fetch. It needs matplotlib."""

import base64
import io
from collections.abc import Sequence
from html import escape

from ..inference.inspection import Inspection
from .evidence_figure import evidence_figure
from .evidence_text import CLIPPED, heading, rows
from .text import printable

STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: white }
body { max-width: 1200px; margin: 1.5em auto; padding: 0 1em }
h1 { font-size: 1.4em; margin-bottom: 0 } h2 { font-size: 1.2em; border-top: 1px solid #ccc; padding-top: 0.8em }
dl { columns: 26em; margin: 0 0 1em } dl div { display: flex; break-inside: avoid; padding: 1px 0 }
dt { flex: 0 0 11em; color: #666 } dd { margin: 0 } img { max-width: 100% }
.warning { background: #fdf0e3; border-left: 4px solid #d95f02; padding: 0.5em 0.8em }
"""


def section(inspection: Inspection) -> tuple[str, str]:
    """A signal's heading, and its part of the page."""
    result, image = inspection.result, io.BytesIO()
    evidence_figure(inspection).savefig(image, format="png", dpi=100)
    facts = "".join(f"<div><dt>{name}</dt><dd>{escape(text)}</dd></div>" for name, text in rows(result))
    warning = f'<p class="warning">{CLIPPED}</p>' * bool(result["details"].get("clipped"))
    source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
    picture = f'<img alt="The spectrogram, spectrum, demodulation and bursts of the signal" src="{source}">'
    return heading(result), f"{warning}<dl>{facts}</dl>{picture}"


def page(title: str, note: str, sections: Sequence[tuple[str, str]]) -> str:
    title, note = escape(printable(title)), escape(printable(note))
    links = "".join(f'<li><a href="#s{index}">{escape(name)}</a></li>' for index, (name, _) in enumerate(sections))
    parts = "".join(f'<h2 id="s{index}">{escape(name)}</h2>{body}\n' for index, (name, body) in enumerate(sections))
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><style>{STYLE}</style>\n'
        f"<h1>{title}</h1><p>{note}</p>{f'<ul>{links}</ul>' * (len(sections) > 1)}\n{parts}</html>\n"
    )

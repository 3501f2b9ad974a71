"""A diff for a person to read: in colour, and with the files' text shown as text."""

import os

from ..values.text import printable
from .diff import header, unified
from .result import Result

_COLOURS = {"+": "32", "-": "31", "@": "36"}


def wants_colour() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def readable(result: Result, colour: bool = False) -> str:
    """The diff with every control character spelt out, so that a review shows what is written."""
    shown = []
    for change in result.files:
        bold, rows = len(header(change)), unified(change).split("\n")[:-1]
        # A CR is worth showing only where the change is not CRLF throughout.
        body = [row for row in rows[bold:] if row[0] in " +-"]
        crlf = all(row.endswith("\r") for row in body[:-1]) and len(body) > 2
        for n, row in enumerate(rows):
            text = printable(row.removesuffix("\r") if crlf else row)
            code = "1" if n < bold else _COLOURS.get(row[0])
            shown.append(f"\x1b[{code}m{text}\x1b[0m" if colour and code else text)
    return "\n".join(shown)

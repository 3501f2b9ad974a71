"""One trip: a script goes out, and records come back."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .frame import Frame, Record, Unanswered
from .shell import batches, printing

_SPARE = 32 << 20  # bytes that a reply may hold besides the content that was asked for
_PIECE = 24 << 10  # escaped, it fits in the 128 KiB that Linux allows one argument
_SPOOL = '"${{TMPDIR:-/tmp}}/applypatch-{}.sh"'


class Limits(NamedTuple):
    size: int
    """The most bytes of output."""
    seconds: float


class Output(NamedTuple):
    stdout: bytes
    complaint: str = ""
    """What the carrier can tell of a failure."""


Carrier = Callable[[str, Limits], Output]
"""Has a script run by `sh` on the far side."""


def too_long(limits: Limits) -> Unanswered:
    return Unanswered("the workspace's reply is too long", f"it is over {limits.size} bytes")


def too_late(limits: Limits) -> Unanswered:
    return Unanswered("the workspace did not answer", f"nothing came for {limits.seconds:g} s")


class Connection:
    def __init__(self, carry: Carrier, timeout: float, room: int) -> None:
        self._carry, self._timeout = carry, timeout
        self.room = room
        """How long a script can be before it pays to leave out what is there already."""

    def trip(self, lines: Iterable[str], content: int = 0, wait: float = 0) -> list[Record]:
        """Run a script that may send `content` bytes of files, and `wait` seconds for a lock."""
        frame = Frame("\n".join(lines))
        limits = Limits(_SPARE + content * 3 // 2, self._timeout + wait)
        try:
            return frame.records(*self._carry(frame.script, limits))
        except Unanswered as error:
            if len(frame.script) < _PIECE or "argument list too long" not in str(error).lower():
                raise
        return frame.records(*self._carry(self._spool(frame.script), limits))

    def _spool(self, script: str) -> str:
        """Send a script in pieces that each fit an argument, and return one that runs it."""
        spool = _SPOOL.format(os.urandom(8).hex())
        # A backslash, which grows fourfold, is rare in all but a binary file's script.
        pieces: list[str] = []
        for piece in (printing([bytes(part)]) for part in batches(script.encode(), _PIECE // 4)):
            if pieces and len(pieces[-1]) + len(piece) < 5 * _PIECE:
                pieces[-1] += " && " + piece
            else:
                pieces.append(piece)
        for n, piece in enumerate(pieces):
            line = f"umask 077; set -C; {{ {piece}; }} {'>>' if n else '>'}{spool}"
            if failed := self.trip([f"{line} || {{ rm -f {spool}; say failed; }}"]):
                raise Unanswered("a long script cannot be stored in /tmp", failed[0].tag)
        return f"{{ {{ rm -f {spool}; sh; }} <{spool}; }}\n"

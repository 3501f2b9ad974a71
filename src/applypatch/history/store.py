"""One workspace's records, on its shelf. Callers hold the workspace's turn.

A record is the file `TIME-ID-SIZE`: a line of JSON for the log, then zlib-packed JSON for undo.
With the time and size in the name, one listing is enough to keep the folder within its bounds.
"""

import json
import time
import zlib
from typing import Any, NamedTuple

from ..values.errors import refusal
from ..workspaces.protocol import Shelf

FORMAT = 1
MOST_RECORDS = 500
MOST_BYTES = 256 << 20
LONGEST_KEPT = 30 * 86400  # seconds
LONGEST_RESUMABLE = 86400

_SMALL = 1 << 16


class LogEntry(NamedTuple):
    id: str
    time: float
    """Seconds since the epoch."""
    files: tuple[tuple[str, str, int, int], ...]
    """The kind of change, the path, lines added and lines removed."""
    undoes: str | None = None
    undone: bool = False


class Store:
    def __init__(self, shelf: Shelf, root: str) -> None:
        self._shelf, self._root = shelf, root

    def add(self, name: str, head: dict[str, Any], body: dict[str, Any]) -> None:
        head = {"format": FORMAT, "workspace": self._root, **head}
        data = json.dumps(head).encode() + b"\n" + zlib.compress(json.dumps(body).encode(), 1)
        records = self._records()
        # A clock that is set back must not reorder the log.
        now = max(time.time_ns(), int(records[-1][:20]) + 1 if records else 0)
        records.append(f"{now:020d}-{name}-{len(data)}")
        self._shelf.write(records[-1], data)
        oldest = f"{now - LONGEST_KEPT * 10**9:020d}"
        if len(records) > MOST_RECORDS or records[0] < oldest or len(data) > _SMALL:
            self._trim(records, oldest, by_size=len(data) > _SMALL)

    def forget(self, name: str) -> None:
        for record in self._records():
            if f"-{name}-" in record:
                self._shelf.remove(record)

    def log(self) -> list[LogEntry]:
        """The latest first."""
        entries, undone = [], set()
        for record in reversed(self._records()):
            stamp, name, _ = record.split("-")
            if opened := self._open(record, with_body=False):
                head, files = opened[0], tuple(map(tuple, opened[0]["files"]))
                entries.append(
                    LogEntry(name, int(stamp) / 1e9, files, head["undoes"], name in undone)
                )
                if name not in undone:
                    undone.add(head["undoes"])
        return entries

    def body(self, name: str) -> dict[str, Any]:
        for record in self._records():
            if f"-{name}-" in record and (opened := self._open(record, with_body=True)):
                return opened[1]
        raise refusal("undo", f"the record of patch {name} is damaged")

    def keep(self, name: str, kept: dict[str, Any] | None) -> None:
        """Store the good part of a refused patch or, with None, note that it has been used."""
        self._shelf.write(f"kept-{name}", json.dumps({"format": FORMAT, "kept": kept}).encode())
        others = {n: self._shelf.stat(n) for n in self._shelf.names() if n.startswith("kept-")}
        room = MOST_BYTES // 2
        for n, other in enumerate(sorted(others, key=lambda name: -others[name].time)):
            room -= others[other].size
            if n and (n >= 100 or room < 0 or self._has_lapsed(other)):
                self._shelf.remove(other)

    def kept(self, name: str) -> dict[str, Any]:
        try:
            if not name.isalnum() or self._has_lapsed(f"kept-{name}"):
                raise FileNotFoundError
            with self._shelf.open(f"kept-{name}") as file:
                record = json.load(file)
        except (OSError, ValueError):
            record = {}
        if record.get("format") != FORMAT:
            message = f"the id {name[:40]} is unknown in this workspace, or has expired"
            raise refusal("resume", f"{message}: send the whole patch")
        if record["kept"] is None:
            raise refusal("resume", f"the id {name} is already used: that patch has been applied")
        return dict(record["kept"])

    def _records(self) -> list[str]:
        names = self._shelf.names()
        return sorted([name for name in names if name[20:21] == "-" and name[0] == "0"])

    def _open(self, record: str, with_body: bool) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """None for a record that a crash cut short."""
        try:
            with self._shelf.open(record) as file:
                if self._shelf.stat(record).size != _size(record):
                    return None
                head = json.loads(file.readline())
                if head["format"] != FORMAT or head["workspace"] != self._root:
                    return None
                return head, json.loads(zlib.decompress(file.read())) if with_body else {}
        except (OSError, ValueError, zlib.error):
            return None

    def _trim(self, records: list[str], oldest: str, by_size: bool) -> None:
        excess = sum(map(_size, records)) - MOST_BYTES if by_size else 0
        for n, record in enumerate(records[:-1]):
            if len(records) - n <= MOST_RECORDS and record >= oldest and excess <= 0:
                break
            excess -= _size(record)
            self._shelf.remove(record)

    def _has_lapsed(self, name: str) -> bool:
        return self._shelf.stat(name).time < time.time() - LONGEST_RESUMABLE


def _size(record: str) -> int:
    return int(record.rpartition("-")[2])

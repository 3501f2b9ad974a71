"""One workspace's private folder in the user's state folder. Callers hold the workspace lock.

A record is the file `TIME-ID-SIZE`: a line of JSON for the log, then zlib-packed JSON for undo.
With the time and size in the name, one listing is enough to keep the folder within its bounds.
"""

import json
import os
import time
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from .. import system
from ..values.errors import refusal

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
    def __init__(self, root: str) -> None:
        raw = os.fsencode(root)
        self._root = root
        name = f"{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"
        self.folder = os.path.join(system.state_folder(), name)

    def add(self, name: str, head: dict[str, Any], body: dict[str, Any]) -> None:
        head = {"format": FORMAT, "workspace": self._root, **head}
        data = json.dumps(head).encode() + b"\n" + zlib.compress(json.dumps(body).encode(), 1)
        records = self._records()
        # A clock that is set back must not reorder the log.
        now = max(time.time_ns(), int(records[-1][:20]) + 1 if records else 0)
        records.append(f"{now:020d}-{name}-{len(data)}")
        self._write(records[-1], data)
        oldest = f"{now - LONGEST_KEPT * 10**9:020d}"
        if len(records) > MOST_RECORDS or records[0] < oldest or len(data) > _SMALL:
            self._trim(records, oldest, by_size=len(data) > _SMALL)

    def forget(self, name: str) -> None:
        for record in self._records():
            if f"-{name}-" in record:
                self._remove(record)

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
        self._write(f"kept-{name}", json.dumps({"format": FORMAT, "kept": kept}).encode())
        others = [entry for entry in os.scandir(self.folder) if entry.name.startswith("kept-")]
        others.sort(key=lambda entry: -entry.stat().st_mtime)
        room = MOST_BYTES // 2
        for n, entry in enumerate(others):
            room -= entry.stat().st_size
            if n and (n >= 100 or room < 0 or _is_older(entry.path, LONGEST_RESUMABLE)):
                self._remove(entry.name)

    def kept(self, name: str) -> dict[str, Any]:
        path = os.path.join(self.folder, f"kept-{name}")
        try:
            if not name.isalnum() or _is_older(path, LONGEST_RESUMABLE):
                raise FileNotFoundError
            with open(path, "rb") as file:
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
        try:
            names = os.listdir(self.folder)
        except OSError:
            return []
        return sorted([name for name in names if name[20:21] == "-" and name[0] == "0"])

    def _open(self, record: str, with_body: bool) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """None for a record that a crash cut short."""
        try:
            with open(os.path.join(self.folder, record), "rb") as file:
                if os.fstat(file.fileno()).st_size != _size(record):
                    return None
                head = json.loads(file.readline())
                if head["format"] != FORMAT or head["workspace"] != self._root:
                    return None
                return head, json.loads(zlib.decompress(file.read())) if with_body else {}
        except (OSError, ValueError, zlib.error):
            return None

    def _write(self, name: str, data: bytes) -> None:
        if not os.path.isdir(self.folder):
            self._create()
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | system.BINARY
        fd = os.open(os.path.join(self.folder, name), flags, 0o600)
        try:
            system.write_all(fd, data)
        finally:
            os.close(fd)

    def _create(self) -> None:
        """Make this workspace's folder, and clear away those of workspaces long out of use."""
        parent = os.path.dirname(self.folder)
        os.makedirs(parent, 0o700, exist_ok=True)
        for entry in os.scandir(parent):
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False) and _is_older(entry.path, LONGEST_KEPT):
                    import shutil

                    shutil.rmtree(entry.path)
        os.mkdir(self.folder, 0o700)

    def _trim(self, records: list[str], oldest: str, by_size: bool) -> None:
        excess = sum(map(_size, records)) - MOST_BYTES if by_size else 0
        for n, record in enumerate(records[:-1]):
            if len(records) - n <= MOST_RECORDS and record >= oldest and excess <= 0:
                break
            excess -= _size(record)
            self._remove(record)

    def _remove(self, name: str) -> None:
        with suppress(OSError):
            os.unlink(os.path.join(self.folder, name))


def _size(record: str) -> int:
    return int(record.rpartition("-")[2])


def _is_older(path: str, seconds: float) -> bool:
    return os.stat(path).st_mtime < time.time() - seconds

"""What the far side has told of its tree, and where a path leads by that."""

import re
import stat
from contextlib import suppress
from posixpath import dirname
from typing import NamedTuple

from ...values.errors import PatchError, refusal
from ...values.text import caseless
from ..bounds import join
from .frame import Record, garbled
from .shell import as_name

MOST_LINKS = 40

_STAT = re.compile(rb"([0-9a-f]{1,8})" + rb" (\d{1,20})" * 5 + rb" (/.*)\n", re.DOTALL)


class Entry(NamedTuple):
    """As `lstat` has it."""

    mode: int
    size: int = 0
    inode: int = 0
    owner: int = 0
    group: int = 0
    names: int = 1
    target: str | None = None
    """A link's."""


class Listing(NamedTuple):
    folders: list[str]
    files: list[str]
    """With the links, and all else that is no folder."""


class Unknown(Exception):
    """A path leads where the far side has not yet looked."""


class Facts:
    def __init__(self) -> None:
        self.entries: dict[str, Entry | None] = {}
        self._targets: dict[str, str] = {}
        self._spellings: dict[tuple[int, str], str] = {}
        self.searched: set[str] = set()  # the folders whose markers and ignore files are known
        self.ignore_files: dict[str, bytes | None] = {}  # None for one that cannot be read
        self.listings: dict[str, Listing] = {}
        self.markers: set[str] = set()
        """The repositories, ignore files and journals that were seen."""
        self.unwritable: set[str] = set()
        self.closed: set[str] = set()  # the folders that cannot be looked into

    def knows(self, path: str) -> bool:
        try:
            with suppress(PatchError):
                self.real(path)
        except Unknown:
            return False
        return True

    def real(self, path: str) -> str:
        """The walk that `trace` makes over there, made again on what it told."""
        real, links, names = "/", 0, path.split("/")[::-1]
        while names:
            if (name := names.pop()) in ("", ".", ".."):
                real = dirname(real) if name == ".." else real
                continue
            above, path = self.entries.get(real), join(real, name)
            if above and stat.S_ISDIR(above.mode) and path not in self.entries:
                raise Unknown
            if not (entry := self.entries.get(path)) or entry.target is None:
                real = self.spelt(path)
                continue
            if (links := links + 1) > MOST_LINKS:
                raise refusal("bad_path", "the links on this path lead in a circle")
            real = "/" if entry.target.startswith("/") else real
            names += entry.target.split("/")[::-1]
        return real

    def spelt(self, path: str) -> str:
        """Where the disk ignores case, two spellings of one file must not pass for two files."""
        entry = self.entries.get(path)
        if entry and entry.inode and (entry.names == 1 or stat.S_ISDIR(entry.mode)):
            return self._spellings.setdefault((entry.inode, caseless(path)), path)
        return path

    def note(self, record: Record) -> None:
        if record.tag == "stat":
            if not (found := _STAT.fullmatch(record.body)):
                raise garbled()
            mode, size, inode, owner, group, names, raw = found.groups()
            entry = Entry(int(mode, 16), int(size), int(inode), int(owner), int(group), int(names))
            path = as_name(raw)
            if stat.S_ISLNK(entry.mode) == (path in self._targets):  # or it changed meanwhile
                self.entries.setdefault(path, entry._replace(target=self._targets.get(path)))
            return
        (path,) = record.fields(1)
        match record.tag:
            case "link":
                self._targets[path] = record.fields(2)[1]
            case "absent":
                self.entries.setdefault(path, None)
            case "unwritable":
                self.unwritable.add(path)
            case "closed":
                self.closed.add(path)
            case "folder":
                self.searched.add(path.rstrip("/") or "/")
            case "marker":
                self.markers.add(path)
            case "ignore":
                self.ignore_files[path] = record.after(1)
            case "unreadable":
                self.ignore_files[path] = None
            case "listing":
                self.listings[path] = Listing([], [])
            case "inner" | "name" if listing := self.listings.get(dirname(path)):
                (listing.folders if record.tag == "inner" else listing.files).append(path)

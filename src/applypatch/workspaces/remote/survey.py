"""Questions about the far tree. One that the facts cannot yet answer costs a trip."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from posixpath import split
from typing import NamedTuple

from ...values.errors import refusal
from ..bounds import IGNORE_FILES, REPOSITORIES, join
from .connection import Connection
from .facts import MOST_LINKS, Entry, Facts, Listing, Unknown
from .frame import Record, Unanswered, garbled
from .shell import batches, call, library, word

_LARGEST_IGNORE_FILE = 4 << 20
_TRACED_AT_ONCE = 25
_LISTED_AT_ONCE = 1000
_MOST_NAMES = 100_000  # in one trip: more than are ever suggested from, or deleted by a patch


class Here(NamedTuple):
    """Where the far shell starts. Its paths are not yet resolved."""

    folder: str
    home: str
    state: str
    spare: str
    """The user's own temporary folder, or empty."""
    machine: str
    has_flock: bool
    copies_attributes: bool
    """Whether its `cp` can copy ACLs and extended attributes, which busybox cannot even see."""


class Survey:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.facts = Facts()

    def begin(self, root: str, allowed: Iterable[str], paths: list[str]) -> Here:
        """The first trip. `root` and `allowed` start where the shell does, `paths` at the root."""
        self.facts = Facts()
        named = [_from("base", name) for name in sorted(paths)]
        named += [_from("HOME", path[2:]) for path in paths if path.startswith("~/")]
        records = self._trip(
            "introduce; folder ''; describe /",
            f'trace "$HOME" "$state/applypatch" {_from("PWD", root)}',
            'base=$real; leftovers "$base"',
            *_traces([*(_from("PWD", path) for path in allowed), *named]),
        )
        if not records or records[0].tag != "here":
            raise garbled()
        if "/" not in self.facts.entries:
            raise Unanswered("the workspace lacks utilities", "a stat that takes -c, as Linux's do")
        folder, home, state, spare, host, mount, flock, gnu = records[0].fields(8)
        if not folder.startswith("/"):
            raise refusal("no_workspace", "the far shell's folder no longer exists")
        layer = "".join(re.findall(r"upperdir=[^,]*", mount))
        return Here(folder, home, state, spare, f"{host} {layer}", bool(flock), bool(gnu))

    def learn(self, paths: Iterable[str]) -> None:
        """Make sure, in one trip at most, that these absolute paths can be followed."""
        if unknown := {path for path in paths if not self.facts.knows(path)}:
            self._trip(*_traces([word(path) for path in sorted(unknown)]))

    def real(self, path: str) -> str:
        """An absolute path with every link in it resolved, as far as it exists."""
        with suppress(Unknown):
            return self.facts.real(path)
        self.learn([path])
        with suppress(Unknown):
            return self.facts.real(path)
        raise refusal("changed", "the workspace changed while it was being read")

    def resolve(self, path: str) -> str:
        """Like `real`, but a link at the end stays."""
        self.learn([path])
        folder, name = split(path)
        return self.facts.spelt(join(self.real(folder), name))

    def entry(self, path: str) -> Entry | None:
        return self.facts.entries.get(self.resolve(path))

    def ignore_file(self, path: str) -> bytes | None:
        folder, name = split(path)
        folder = folder if folder in self.facts.searched else self.real(folder)
        if (path := join(folder, name)) not in self.facts.ignore_files:
            return None
        if (data := self.facts.ignore_files[path]) is None or len(data) > _LARGEST_IGNORE_FILE:
            raise PermissionError("it is too large" if data else "permission denied")
        return data

    def walk(self, top: str, enters: Callable[[str], bool]) -> Iterator[Listing]:
        """Each folder's listing, depth first. A trip lists a whole level."""
        listings, waiting, unlisted = self.facts.listings, [top], deque([top])
        while waiting:
            folder = waiting.pop()
            while folder not in listings:
                level = [unlisted.popleft() for _ in range(min(len(unlisted), _LISTED_AT_ONCE))]
                self._list(level := level or [folder])
                unlisted += filter(enters, (f for at in level for f in listings[at].folders))
            yield listings[folder]
            waiting += filter(enters, sorted(listings[folder].folders, reverse=True))

    def _list(self, folders: list[str]) -> None:
        self._trip(call("list", *folders))
        if not all(folder in self.facts.listings for folder in folders):
            raise garbled()

    def _trip(self, *lines: str) -> list[Record]:
        settings = (
            f"markers={word(' '.join(REPOSITORIES))} ignore_files={word(' '.join(IGNORE_FILES))}",
            f"largest={_LARGEST_IGNORE_FILE} most_links={MOST_LINKS} most_names={_MOST_NAMES}",
            "told=",
        )
        records = self._connection.trip([library("files"), library("survey"), *settings, *lines])
        for record in records:
            self.facts.note(record)
        return records


def _from(variable: str, path: str) -> str:
    return word(path) if path.startswith("/") else f'"${variable}"/{word(path)}'


def _traces(words: list[str]) -> list[str]:
    return [" ".join(["trace", *batch]) for batch in batches(words, _TRACED_AT_ONCE)]

"""A turn in a far workspace."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from ...planning import Plan
from ...values.errors import PatchError, refusal
from ...values.files import File, Owner, PathKind, file_from, link_to, parents
from ...values.options import WAIT, Options
from ..bounds import Bounds, join, root_around, top_above
from ..gate import JOURNAL
from ..protocol import Settled, Witness
from ..reading import check_readable
from ..tree import can_be_named
from .connection import Connection
from .contents import fetch
from .disk import FarDisk
from .facts import Entry
from .ledger import Ledger, SharedFolder
from .pending import pending_on
from .survey import Here, Survey
from .turns import NearTurn, is_on_this_disk
from .writer import Writer


class RemoteVisit:
    def __init__(
        self,
        connection: Connection,
        root: str | None,
        name: str,
        options: Options,
        paths: Sequence[str],
    ) -> None:
        self._connection, self._options, self._named = connection, options, root
        self._paths, wait = _spellings(paths), options.get("wait", WAIT)
        self._survey = Survey(connection)
        # Only the far side can say which workspace this is, so a look comes before the turn.
        began = time.time_ns()
        here = self._look()
        root, inode = self.bounds.root, (self._survey.entry(self.bounds.root) or Entry(0)).inode
        ledger = Ledger(connection, here.spare)
        self.shelf = SharedFolder(f"{name} {here.machine} {root} {inode}", ledger)
        is_twin = not here.has_flock and is_on_this_disk(root, inode)
        self._turn = NearTurn(self.shelf, root if is_twin else None, wait)
        self._disk = FarDisk(connection, self._survey, here, self.bounds, wait)
        self._writer = Writer(self, self._disk, ledger)
        try:
            if self._turn.was_written_since(began):
                self._look()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._turn.close()

    def recover(self, forget: Callable[[str], None]) -> list[Settled]:
        journals = tuple(join(folder, JOURNAL) for folder in self._disk.journal_folders)
        has_leftovers = any(path.startswith(journals) for path in self._survey.facts.markers)
        if not (has_leftovers or pending_on(self.shelf)):
            return []
        try:
            settled = self._writer.recover(forget)
        finally:
            self._turn.note_writing()
        self._look()
        return settled

    def read_ahead(self, paths: Sequence[str], admitted: Iterable[str]) -> None:
        self._survey.learn(join(self.bounds.base, path) for path in _spellings(paths))
        sizes = {}
        for path in admitted:
            if path not in self._contents and (entry := self._survey.entry(path)):
                with suppress(PatchError):  # `read` refuses it in its turn
                    self._check_readable(path, entry)
                    sizes[path] = entry.size
        self._contents |= fetch(self._connection, sizes)

    def resolve(self, path: str) -> str:
        return self._survey.resolve(join(self.bounds.base, path))

    def follow(self, path: str) -> str:
        return self._survey.real(path)

    def kind(self, path: str) -> PathKind | None:
        entry = self._survey.entry(path)
        return entry and ("folder" if stat.S_ISDIR(entry.mode) else "file")

    def walk(self, folder: str, enters: Callable[[str], bool]) -> Iterator[str]:
        for listing in self._survey.walk(folder, enters):
            yield from sorted(listing.files)

    def ignore_file(self, path: str) -> bytes | None:
        return self._survey.ignore_file(path)

    def read(self, path: str) -> File | None:
        if not (entry := self._survey.entry(path)):
            if self._survey.facts.closed.intersection(parents(path)):
                raise refusal("io_error", "cannot read the file: Permission denied")
            return None
        owner = Owner(entry.owner, entry.group)
        if entry.target is not None:
            return link_to(entry.target, owner)
        self._check_readable(path, entry)
        if path not in self._contents:
            self._contents |= fetch(self._connection, {path: entry.size})
        if path not in self._contents:
            raise refusal("changed", "the file changed while it was being read")
        if (data := self._contents[path]) is None:
            raise refusal("io_error", "cannot read the file")
        return file_from(data, stat.S_IMODE(entry.mode), owner, self._options.get("encoding"))

    def commit(self, plan: Plan, witness: Witness) -> list[str]:
        try:
            return self._writer.commit(plan, witness)
        finally:
            self._turn.note_writing()

    def _look(self) -> Here:
        """Start afresh with a survey."""
        survey = self._survey
        self._contents: dict[str, bytes | None] = {}
        allow = [os.fspath(path) for path in self._options.get("allow", ())]
        here = survey.begin(self._named or ".", allow, self._paths)
        base = survey.real(join(here.folder, self._named or "."))
        if self.kind(base) != "folder":
            raise refusal("no_workspace", f"the root {base} is not a folder")
        home = survey.real(here.home) if here.home.startswith("/") else None
        exists = survey.facts.markers.__contains__
        root = root_around(base, home, exists) if self._named is None else base
        # A link is allowed both as itself and for what it leads to.
        allow = [join(here.folder, path).rstrip("/") or "/" for path in allow]
        allowed = [*map(survey.real, allow), *map(survey.resolve, allow)]
        private = survey.real(here.state) if here.state.startswith("/") else None
        self.bounds = Bounds(root, base, top_above(root, exists), home, allowed, private)
        return here

    def _check_readable(self, path: str, entry: Entry) -> None:
        is_writable = path not in self._survey.facts.unwritable
        check_readable(entry.mode, entry.size, is_writable, self._options)


def _spellings(paths: Sequence[str]) -> list[str]:
    """The paths that the tree will ask about. It refuses unseen those that no file could have."""
    possible = [path for path in paths if can_be_named(path)]
    return list({*possible, *(path.replace("\\", "/") for path in possible)})

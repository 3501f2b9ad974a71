"""A plan as a list of actions. Each phase is on disk before the next begins:

journal → stage → take each step → check what it displaced → mark → clean up

A program that takes no lock may save a file at any moment. A save before the file's step is
displaced with the original, where the check finds it. A save after the step builds on the patch.
"""

from collections.abc import Container, Iterator

from ...planning import Plan
from ...values.files import Digest, File, parents
from ...values.ids import new_id
from ..bounds import Bounds
from ..protocol import Receipt
from .actions import Action, Check, MakeFolder, Remove, Stage, Sync, Tell
from .disk import Disk
from .fingerprints import fingerprint_of, from_digest
from .journal import Journal, shelter_in_place
from .step import Step, folder_of


class Transaction:
    def __init__(
        self, disk: Disk, bounds: Bounds, plan: Plan, journal: str, in_place: Container[str] = ()
    ) -> None:
        """`in_place` holds the keys that have proved unreplaceable, whatever the disk says."""
        self._disk, self._bounds, self._plan = disk, bounds, plan
        self._writes, self._id = plan.writes(), new_id()
        self._lasting: dict[str, bool] = {}
        self._digests: dict[str, Digest | None] = {}
        self.steps = {
            key: self._step(n, key, journal, key in in_place) for n, key in enumerate(self._writes)
        }
        prune = [p for p in map(bounds.path, plan.prune) if bounds.holds(p) and p != bounds.base]
        self.journal = Journal(journal, self._id, list(self.steps.values()), prune, self._cleared())

    def receipt(self) -> Receipt:
        key, steps = self._bounds.key, self.journal.steps
        made = {key(folder) for step in steps if not step.old for folder in step.between}
        modes = {path: self._disk.folder_mode(path) for path in self.journal.prune}
        modes.update(self.journal.cleared)
        removed = {key(path): mode for path, mode in modes.items() if mode is not None}
        return Receipt(self._id, self._digests, sorted(made, reverse=True), removed)

    def actions(self) -> list[Action]:
        journal, first = self.journal, self.journal.steps[0]
        folders = journal.sync_folders().folders
        # One file in one folder is all or nothing by itself, so its names are synced just once.
        is_lone = len(journal.steps) == 1 and not (first.between or first.in_place)

        def barrier(*changed: str) -> list[Action]:
            return [] if is_lone else [Sync((), changed)]

        return [
            journal.begin(self._bounds, self._disk.method),
            Sync([journal.path], () if is_lone else [journal.folder]),
            Tell("begun"),
            *self._stage(),
            Sync(self._staged_files(), () if is_lone else folders),
            *self._take(),
            *barrier(*folders),
            *self._check(),
            Tell("checked"),
            journal.mark(),
            *barrier(journal.folder),
            Tell("done"),
            *journal.clear_away(),
            *barrier(*folders),
            Remove(journal.marked),
            *([Sync((), {*folders, journal.folder})] if is_lone else []),
            *self._revive(),
        ]

    def may_write_in_place(self, key: str) -> bool:
        """Only content can be written so: the file keeps its kind and its mode."""
        old, new = self._plan.reads.get(key), self._writes[key]
        return bool(old and new and "link" not in (old.kind, new.kind) and old.mode == new.mode)

    def key_of(self, error: OSError) -> str | None:
        names = {error.filename, error.filename2}
        steps = self.steps.items()
        owners = (key for key, s in steps if names & {s.path, s.staged, s.kept, *s.between})
        return next(owners, None)

    def _stage(self) -> Iterator[Action]:
        for key, step in self.steps.items():
            if file := self._writes[key]:
                if step.in_place:
                    file = file._replace(mode=0o600, owner=None)
                yield Stage(step.staged, file, needs_owner=bool(step.old))
                if not step.old:
                    yield Stage(step.kept, File(""))

    def _staged_files(self) -> list[str]:
        return [self.steps[k].staged for k, f in self._writes.items() if f and f.kind != "link"]

    def _take(self) -> Iterator[Action]:
        keys = {step.path: key for key, step in self.steps.items()}
        for step in self.journal.in_order():
            yield from self.journal.take(step)
            yield Tell("written", keys[step.path])

    def _check(self) -> Iterator[Action]:
        for key, step in self.steps.items():
            if (read := self._plan.reads.get(key)) and step.old and not step.in_place:
                yield Check(step.kept, step.old, read.mode)

    def _revive(self) -> Iterator[Action]:
        """The folders that an undo brings back, wherever there will be a folder to hold them."""
        there = {folder for step in self.journal.steps if step.new for folder in step.between}
        for key, mode in sorted(self._plan.revive.items()):
            path = self._bounds.path(key)
            has_room = folder_of(path) in there or self._is_folder(folder_of(path))
            if has_room and not self._is_folder(path):
                there.add(path)
                yield MakeFolder(path, mode)

    def _step(self, n: int, key: str, journal: str, is_unreplaceable: bool) -> Step:
        path, method = self._bounds.path(key), self._disk.method
        read, written = self._plan.reads.get(key), self._writes[key]
        old, tag = read and fingerprint_of(method, read), f"{self._id}-{n}"
        if written and method == "crc32":  # history needs the same sum
            digest = self._digests[key] = written.checksum()
            new: str | None = from_digest(digest)
        else:
            new = written and fingerprint_of(method, written)
        if self.may_write_in_place(key) and (is_unreplaceable or not self._disk.can_replace(path)):
            shelter = shelter_in_place(self._bounds, path, journal)
            return Step(path, old, new, tag, in_place=True, shelter=shelter)
        above = enumerate(parents(key), 1)
        up = max((up for up, folder in above if not self._lasts(folder)), default=0)
        return Step(path, old, new, tag, up)

    def _cleared(self) -> dict[str, int]:
        cleared: dict[str, int] = {}
        for step in self.steps.values():
            if not (step.old or step.between) and (mode := self._disk.folder_mode(step.path)):
                cleared |= {step.path: mode, **self._disk.folders_in(step.path)}
        return cleared

    def _lasts(self, key: str) -> bool:
        if key not in self._lasting:
            self._lasting[key] = key not in self._writes and self._is_folder(self._bounds.path(key))
        return self._lasting[key]

    def _is_folder(self, path: str) -> bool:
        return self._disk.folder_mode(path) is not None

"""Writing a plan. Each phase is on disk before the next begins:

journal → stage → keep the originals → check them → rename → mark → clean up

Until the mark, any error or signal rolls back, by the same code that recovers from a crash.
"""

import os
from collections.abc import Callable

from ...planning import Plan
from ...values.errors import PatchError, refusal
from ...values.files import Digest, File, parents
from ..bounds import Bounds
from ..local import system
from .journal import Journal
from .step import Step, digest_at, in_order


class Transaction:
    def __init__(self, bounds: Bounds, plan: Plan, journal_path: str) -> None:
        self.id = os.urandom(4).hex()
        self.is_done = False
        self._bounds, self._reads = bounds, plan.reads
        self._writes = plan.writes()
        self._revive = {
            path: mode
            for key, mode in sorted(plan.revive.items())
            if not os.path.isdir(path := bounds.path(key))
        }
        self._lasting: dict[str, bool] = {}
        self._steps = {key: self._step(n, key) for n, key in enumerate(self._writes)}
        prune = [path for path in map(bounds.path, plan.prune) if self._may_prune(path)]
        self._journal = Journal(journal_path, self.id, list(self._steps.values()), prune)

    def digests(self) -> dict[str, Digest | None]:
        return {key: step.new for key, step in self._steps.items()}

    def made_folders(self) -> list[str]:
        made = {folder for step in self._steps.values() if not step.old for folder in step.between}
        return sorted(map(self._bounds.key, made), reverse=True)

    def doomed_folders(self) -> dict[str, int]:
        """The mode of each folder that the commit may remove."""
        replaced = (step.path for step in self._steps.values() if not step.old)
        folders = [folder for path in replaced for folder, _, _ in os.walk(path)]
        folders += filter(os.path.isdir, self._journal.prune)
        return {self._bounds.key(path): os.stat(path).st_mode & 0o7777 for path in folders}

    def commit(self, begun: Callable[[], None], taken: Callable[[str], None]) -> list[str]:
        """Make every change, or raise. Returns notes.

        `begun` is called once the journal names this commit, and `taken` with each path's key.
        """
        with system.HeldSignals() as signals:
            try:
                self._write(begun, taken)
                if signals.arrived():
                    raise refusal("interrupted", "a signal stopped the patch")
                self._journal.mark_done()
                if not self._is_one_rename:
                    system.sync([self._journal.path])
            except BaseException as error:
                self._roll_back()
                if isinstance(error, OSError):
                    raise self._io_error(error) from error
                raise
            self.is_done = True
            return self._clean_up()

    @property
    def _is_one_rename(self) -> bool:
        """One rename is all or nothing by itself, so only its content must be synced first."""
        return len(self._steps) == 1 and not self._journal.steps[0].between

    def _write(self, begun: Callable[[], None], taken: Callable[[str], None]) -> None:
        journal, careful = self._journal, not self._is_one_rename
        journal.write(self._bounds)
        if careful:
            system.sync([journal.path], [self._bounds.root])
        begun()
        staged = [self._stage(key, file) for key, file in self._writes.items() if file]
        folders = journal.folders() if careful else set()
        system.sync([path for path in staged if path], folders)
        for step in journal.steps:
            step.keep()
        system.sync(folders=folders)
        for key, step in self._steps.items():
            self._check(key, step)
        keys = {step.path: key for key, step in self._steps.items()}
        for step in in_order(journal.steps):
            step.take()
            taken(keys[step.path])
        if careful:
            system.sync(folders=journal.folders())

    def _stage(self, key: str, file: File) -> str | None:
        """Write the new content beside its target, and return what needs syncing."""
        path = self._steps[key].staged
        if file.kind == "link":
            os.symlink(file.text, path)
            return None
        usual = 0o777 if file.executable else 0o666
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | system.BINARY
        fd = os.open(path, flags, usual if file.mode is None else 0o600)
        try:
            for chunk in file.chunks():
                system.write_all(fd, chunk)
            if file.mode is not None:
                system.inherit(fd, path, file.origin, file.mode)
        finally:
            os.close(fd)
        return path

    def _check(self, key: str, step: Step) -> None:
        """A program that takes no lock, such as an editor, may have written since the plan."""
        read = self._reads.get(key)
        if read and (
            digest_at(step.path) != step.old
            or read.mode not in (None, os.lstat(step.path).st_mode & 0o7777)
        ):
            raise refusal("changed", "the file changed while the patch was being applied", path=key)

    def _clean_up(self) -> list[str]:
        journal = self._journal
        try:
            for path, mode in self._revive.items():
                if os.path.isdir(path) or (
                    os.path.isdir(os.path.dirname(path)) and not os.path.lexists(path)
                ):
                    os.makedirs(path, exist_ok=True)
                    os.chmod(path, mode)
            journal.clean_up(done=True, sync=not self._is_one_rename)
            if self._is_one_rename:
                system.sync(folders={*journal.folders(), self._bounds.root})
        except OSError as error:
            return [f"cleaning up failed ({error.strerror}); the next run will finish it"]
        return []

    def _roll_back(self) -> None:
        from .recovery import roll_back

        try:
            if os.path.lexists(self._journal.path):
                self._journal.unmark()
                roll_back(self._journal)
        except OSError as error:
            message = f"the patch failed, and so did its rollback ({error.strerror}): some files "
            raise refusal(
                "recovery", message + "may be changed until apply_patch recover"
            ) from error

    def _io_error(self, error: OSError) -> PatchError:
        names = (error.filename, error.filename2)
        owners = (k for k, s in self._steps.items() if {s.path, s.staged, s.kept} & set(names))
        return refusal("io_error", f"cannot write: {error.strerror}", path=next(owners, None))

    def _step(self, n: int, key: str) -> Step:
        old, new = self._reads.get(key), self._writes[key]
        # Our files go in the nearest folder that is there both before and after.
        above = parents(key)
        up = max((k + 1 for k, folder in enumerate(above) if not self._lasts(folder)), default=0)
        new_digest = new and new.checksum()
        return Step(self._bounds.path(key), up, old and old.digest, new_digest, f"{self.id}-{n}")

    def _lasts(self, folder: str) -> bool:
        if folder not in self._lasting:
            is_there = os.path.isdir(self._bounds.path(folder))
            self._lasting[folder] = is_there and folder not in self._writes
        return self._lasting[folder]

    def _may_prune(self, path: str) -> bool:
        return self._bounds.holds(path) and path != self._bounds.base

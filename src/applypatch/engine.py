"""The pipeline on disk: parse → gate → plan → approve → commit → report."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from typing import TypedDict, TypeVar, Unpack

from .commit import Lock, Transaction
from .commit.journal import journal_path
from .errors import PatchError, refusal
from .gate import Disk, Workspace
from .gate.workspace import StrPath
from .history import LogEntry, Store, record
from .parsing import parse
from .patch import Count, Operation, Patch
from .planning import Plan, Planner
from .planning.syntax import broken_files
from .report import Result
from .text import codec_of, has_raw_bytes

LARGEST_PATCH = 64 << 20

T = TypeVar("T")
Approve = Callable[[Result], bool]
Progress = Callable[[Count, int, int], None]


class Options(TypedDict, total=False):
    """The settings that every interface passes through. Each has a command-line twin."""

    allow: Iterable[StrPath]
    overwrite: bool
    strict: bool
    strip: int | None
    encoding: str | None
    max_bytes: int | None
    require_syntax: bool
    wait: float


def apply(
    patch: str | bytes | Patch,
    root: StrPath | None = None,
    *,
    dry_run: bool = False,
    approve: Approve | None = None,
    reviewed: Result | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Apply a patch to the files under `root`, all of it or none, or raise `PatchError`.

    `approve` is shown the plan, with no lock held. A host that asks in its own way passes the
    dry run that it showed as `reviewed`. Either way, only that very plan is written.
    `progress` is told of each file as it goes in: its counts, how many are done, and of how many.
    """
    parsed = patch if isinstance(patch, Patch) else _parse(patch, options)
    try:
        run = _Run(root, options, dry_run)
        return run.through(lambda: run.plan_patch(parsed), approve, reviewed, progress)
    except PatchError as error:
        error.paths = parsed.paths
        raise


def undo(
    id: str | None = None,
    root: StrPath | None = None,
    *,
    dry_run: bool = False,
    approve: Approve | None = None,
    reviewed: Result | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Take back a patch: by default, the latest that is not yet undone."""
    run = _Run(root, options, dry_run)
    return run.through(lambda: run.plan_undo(id), approve, reviewed, progress)


def log(root: StrPath | None = None) -> list[LogEntry]:
    """The workspace's patches, the latest first."""
    run = _Run(root, {})
    return run.locked(run.store.log)


def recover(root: StrPath | None = None, *, wait: float = 30) -> list[str]:
    """Settle an interrupted patch, as every run does first. Says what it did, if anything."""
    run = _Run(root, {"wait": wait})
    return run.locked(lambda: run.notes)


class _Run:
    def __init__(self, root: StrPath | None, options: Options, dry_run: bool = False) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
        self.root, self.options, self.dry_run = root, options, dry_run
        self.workspace = self._open()
        self.store = Store(self.workspace.root)
        self.notes: list[str] = []
        self._journal = ""
        self._encoding = _codec(options.get("encoding"))
        self._undoes: str | None = None
        self._resumes: str | None = None

    def through(
        self,
        make_plan: Callable[[], Plan],
        approve: Approve | None,
        reviewed: Result | None,
        progress: Progress | None,
    ) -> Result:
        def preview() -> Result:
            return self._result(make_plan())

        def commit() -> Result:
            plan = make_plan() if reviewed is None else _confirm(make_plan, reviewed)
            return self._result(plan, self._commit(plan, progress))

        if self.dry_run:
            return self.locked(preview)
        if approve:
            reviewed = self.locked(preview)
            reviewed.dry_run = True
            if reviewed.files and not approve(reviewed):
                raise refusal("rejected", "the patch was rejected in review")
            self.workspace = self._open()  # links and ignore files may have changed too
        return self.locked(commit)

    def locked(self, work: Callable[[], T]) -> T:
        try:
            with Lock(self.workspace.root, self.options.get("wait", 30)):
                self._recover()
                return work()
        except OSError as error:
            problem = refusal("io_error", f"{error.strerror}: {error.filename}")
            problem.notes = tuple(self.notes)
            raise problem from error
        except PatchError as error:
            error.notes = tuple(self.notes)
            raise

    def plan_patch(self, patch: Patch) -> Plan:
        disk, options = self._disk(), self.options
        operations: list[Operation] = list(patch.operations)
        if patch.resume:
            from .history.resume import join

            kept, self._resumes = self.store.kept(patch.resume), patch.resume
            operations = join(kept, operations, self.workspace.base, disk.locate)
        overwrite, strict = options.get("overwrite", False), options.get("strict", False)
        planner = Planner(disk, overwrite=overwrite, strict=strict)
        try:
            plan = planner.plan(operations)
        except PatchError as error:
            # A resume that lacks a person's approval will be sent again as it is.
            if not (self.dry_run or (patch.resume and error.outside)):
                self._keep(operations, error)
            raise
        broken = list(broken_files(plan.changes, planner.placements))
        if broken and options.get("require_syntax"):
            raise PatchError(*broken)
        plan.notes[:0] = [f"{problem.place()}: {problem.message}" for problem in broken]
        return plan

    def plan_undo(self, name: str | None) -> Plan:
        from .history.undo import pick, plan_undo

        self._undoes = pick(self.store.log(), name)
        body = self.store.body(self._undoes)
        self._encoding = body["encoding"]
        plan = plan_undo(self._disk(), body)
        plan.notes.append(f"this undoes patch {self._undoes}")
        return plan

    def _open(self) -> Workspace:
        return Workspace(self.root, self.options.get("allow", ()))

    def _disk(self) -> Disk:
        return Disk(self.workspace, self._encoding, self.options.get("max_bytes"))

    def _recover(self) -> None:
        """Settle any journal, and find a free name for ours."""
        for n in count():
            self._journal = journal_path(self.workspace.root, n)
            if os.path.lexists(self._journal):
                from .commit.recovery import recover

                self.notes.append(recover(self.workspace, self._journal, self.store.forget))
            if not os.path.lexists(self._journal):
                return

    def _keep(self, operations: list[Operation], error: PatchError) -> None:
        from .history.resume import keep

        if kept := keep(operations, error.problems, self.workspace.base):
            name = self._resumes or os.urandom(4).hex()
            with suppress(OSError):  # then the whole patch must be sent again
                self.store.keep(name, kept)
                error.resume = name

    def _commit(self, plan: Plan, progress: Progress | None) -> str | None:
        """Write the plan and its history, and return its id in the log."""
        logged = None
        if plan.changes:
            transaction = Transaction(self.workspace, plan, self._journal)

            def remember() -> None:
                nonlocal logged
                logged = self._remember(plan, transaction)

            try:
                plan.notes.extend(transaction.commit(remember, _teller(plan, progress)))
            except BaseException:
                if not os.path.lexists(self._journal) and not transaction.is_done:
                    self.store.forget(transaction.id)
                raise
        if self._resumes:
            with suppress(OSError):
                self.store.keep(self._resumes, None)
        return logged

    def _remember(self, plan: Plan, transaction: Transaction) -> str | None:
        body = record.body(plan, transaction, self._encoding)
        try:
            self.store.add(transaction.id, record.head(plan, self._undoes), body)
        except OSError as error:
            why = f"{error.strerror}: {self.store.folder}"
            plan.notes.insert(0, f"history was not written, so this cannot be undone ({why})")
            return None
        return transaction.id

    def _result(self, plan: Plan, name: str | None = None) -> Result:
        return Result(plan._replace(notes=self.notes + plan.notes), name, self.dry_run)


def _parse(patch: str | bytes, options: Options) -> Patch:
    limit = options.get("max_bytes") or LARGEST_PATCH
    if len(patch) > limit:
        raise refusal("too_large", f"the patch is over the limit of {limit} bytes (--max-bytes)")
    if isinstance(patch, bytes):
        data, encoding = patch, _codec(options.get("encoding"))
        try:
            patch = data.decode(codec_of(data), "surrogateescape")
            # Models write UTF-8 whatever the files hold; a diff tool copies the files' own bytes.
            if encoding and has_raw_bytes(patch):
                patch = data.decode(encoding, "surrogateescape")
        except UnicodeError as error:
            raise refusal("encoding", f"the patch cannot be decoded: {error}") from None
    return parse(patch, strict=options.get("strict", False), strip=options.get("strip"))


def _codec(encoding: str | None) -> str | None:
    if encoding is None:
        return None
    import codecs

    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise refusal("encoding", f"no encoding is called {encoding}") from None
    return "utf-8" if name == "utf-8-sig" else name


def _confirm(make_plan: Callable[[], Plan], reviewed: Result) -> Plan:
    """Plan again, under the lock: what was approved is what is written."""
    try:
        plan = make_plan()
    except PatchError as error:
        changed = [problem.path for problem in error.problems]
    else:
        if tuple(plan.changes) == reviewed.files:
            return plan
        changed = [change.path for change in reviewed.files if change not in plan.changes]
    message = "a file changed during the review: read it, and send the patch again"
    raise refusal("changed", message, path=next(iter(changed), None))


def _teller(plan: Plan, progress: Progress | None) -> Callable[[str], None]:
    """Turns the commit's news of each path into progress through the plan's changes."""
    waiting = {change.path: change for change in plan.changes} if progress else {}
    total = len(waiting)

    def tell(key: str) -> None:
        if progress and (change := waiting.pop(key, None)):
            progress(Count(change.name, *change.counts), total - len(waiting), total)

    return tell

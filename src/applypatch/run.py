"""One run in a workspace: under its lock, recover, plan, and commit with a record in history."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TypeVar

from .commit import Lock, Transaction
from .commit.journal import journal_path
from .gate import Disk, Workspace
from .history import Store, record
from .planning import Plan, Planner
from .planning.syntax import broken_files
from .report import Result
from .values.errors import PatchError, refusal
from .values.options import Options, StrPath
from .values.patch import Count, Operation, Patch
from .values.remedies import Voice

T = TypeVar("T")
Approve = Callable[[Result], bool]
Progress = Callable[[Count, int, int], None]


class Run:
    def __init__(self, root: StrPath | None, options: Options, dry_run: bool = False) -> None:
        self.root, self.options, self.dry_run = root, options, dry_run
        self.workspace = self._open()
        self.store = Store(self.workspace.root)
        self.notes: list[str] = []
        self._journal = ""
        self._encoding = options.get("encoding")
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
        planner = Planner(disk, Voice(patch.form, flags=True), overwrite=overwrite, strict=strict)
        try:
            plan = planner.plan(operations)
        except PatchError as error:
            # A resume that lacks a person's approval will be sent again as it is.
            if not (self.dry_run or (patch.resume and error.outside)):
                self._keep(operations, error)
            raise
        plan.liberties[:0] = patch.liberties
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

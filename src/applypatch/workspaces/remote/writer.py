"""A visit's commit and recovery, with what a connection that can drop adds to them."""

from collections.abc import Callable
from contextlib import suppress

from ...planning import Plan
from ...values.errors import PatchError, refusal
from ..commit import Committer, Disconnected, journal_paths
from ..commit.recovery import COMPLETED, ROLLED_BACK
from ..protocol import Settled, Visit, Witness
from .disk import FarDisk, NotBegun, TurnedAway
from .ledger import Ledger
from .pending import Noting, Pending, clear, pending_on

_VERDICTS = {
    True: COMPLETED,
    False: ROLLED_BACK,
    None: "a patch was interrupted, and its files do not show whether it is applied: read them",
}


class Writer:
    def __init__(self, visit: Visit, disk: FarDisk, ledger: Ledger) -> None:
        self._visit, self._shelf, self._disk, self._ledger = visit, visit.shelf, disk, ledger
        self._committer = Committer(visit, disk)

    def recover(self, forget: Callable[[str], None]) -> list[Settled]:
        pending = pending_on(self._shelf)
        try:
            settled = self._settle(pending, forget)
        except TurnedAway as away:
            raise PatchError(away.problem) from None
        if pending:
            is_applied = pending.is_applied(self._disk)
            if is_applied is False and self._ledger.may_hold(pending.id):  # or a clone may need it
                forget(pending.id)
            if not any(each.is_whole for each in settled):  # or its journal has told already
                settled.append(Settled(_VERDICTS[is_applied]))
        clear(self._shelf)
        return settled

    def commit(self, plan: Plan, witness: Witness) -> list[str]:
        bounds = self._visit.bounds
        noting = Noting(witness, self._shelf, plan, bounds, self._disk.method)
        self._disk.expect(plan, lambda: self._ledger.entering(noting.pending.id))
        is_in_doubt = False
        try:
            return self._committer.commit(plan, noting, journal_paths(self._disk.journal_folder))
        except NotBegun as error:
            witness.abandoned()
            raise PatchError(*error.problems) from None
        except Disconnected as lost:
            is_in_doubt = True
            is_applied = self._find_out(lost, noting.pending)
            is_in_doubt = False
            if is_applied:
                return ["the connection was lost, but the whole patch was applied"]
            witness.abandoned()
            message = "the connection was lost, and the patch was rolled back: send it again"
            raise refusal("interrupted", message) from lost.__cause__
        finally:
            if not is_in_doubt:
                clear(self._shelf)

    def _settle(self, pending: Pending | None, forget: Callable[[str], None]) -> list[Settled]:
        """A script that was only held up must not run after we have said that it did not."""
        first = [self._ledger.calling_off(pending.id)] if pending else []
        return self._committer.recover(self._disk.journals(first), forget)

    def _find_out(self, lost: Disconnected, pending: Pending) -> bool:
        """Whether a commit whose reply was lost is applied, if a new connection can settle that."""
        if lost.__cause__ and not isinstance(lost.__cause__, Exception):
            raise lost.__cause__  # such as Ctrl-C
        with suppress(OSError, Disconnected):
            # The record stays until the verdict, which the next call may have to give.
            settled = self._settle(pending, lambda id: None)
            is_applied = pending.is_applied(self._disk)
            if is_applied is not None and all(each.is_whole for each in settled):
                return is_applied
        raise PatchError(*lost.problems) from lost.__cause__

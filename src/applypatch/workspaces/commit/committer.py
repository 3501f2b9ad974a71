"""One visit's writing: it settles what earlier commits left, and then makes its own."""

from collections.abc import Callable, Collection, Sequence

from ...planning import Plan
from ...values.errors import PatchError, refusal
from ..protocol import Settled, Visit, Witness, changed
from .actions import Tell
from .disk import Changed, Disconnected, Disk, Unreplaceable
from .journal import DONE
from .transaction import Transaction


class Committer:
    def __init__(self, visit: Visit, disk: Disk) -> None:
        self._visit, self._disk = visit, disk
        self._taken: set[str] = set()  # journals that could not be cleared
        self._unsettled: dict[str, str] = {}  # their files, with the reason

    def recover(self, journals: Sequence[str], forget: Callable[[str], None]) -> list[Settled]:
        """Settle the `journals` that were found: see `journal_paths`."""
        if not journals:
            return []
        from .recovery import recover

        settled = []
        for path in journals:
            outcome = recover(self._visit, self._disk, path, forget)
            settled.append(Settled(outcome.note, outcome.is_whole))
            self._unsettled |= dict.fromkeys(outcome.unsettled, outcome.note)
            if outcome.remains:
                self._taken.add(path.removesuffix(DONE))
        return settled

    def free(self, journals: Sequence[str]) -> str | None:
        """The first of these names that no journal still has."""
        return next((path for path in journals if path not in self._taken), None)

    def commit(self, plan: Plan, witness: Witness, journals: Sequence[str]) -> list[str]:
        """Make every change or none, under the first of `journals` that is free. Returns notes."""
        bounds = self._visit.bounds
        for written in plan.writes() if self._unsettled else ():
            if why := self._unsettled.get(bounds.path(written)):
                raise refusal("recovery", why, path=written)
        if (journal := self.free(journals)) is None:
            raise refusal("recovery", f"there is no room for a journal: remove {journals[0]}")
        in_place: Collection[str] = ()
        while True:
            transaction = Transaction(self._disk, bounds, plan, journal, in_place)
            try:
                return self._attempt(transaction, witness)
            except OSError as error:
                key = transaction.key_of(error)
                if not (key and isinstance(error, Unreplaceable)) or key in in_place:
                    raise _refusal(error, key) from error
                if not transaction.may_write_in_place(key):
                    raise _refusal(error, key) from error
                # After a second surprise there may be any number, and each would cost an attempt.
                in_place = transaction.steps.keys() if in_place else [key]

    def _attempt(self, transaction: Transaction, witness: Witness) -> list[str]:
        heard, receipt = set(), transaction.receipt()

        def listen(tell: Tell) -> None:
            heard.add(tell.event)
            if tell.event == "begun":
                witness.begun(receipt)
            elif tell.event == "written":
                witness.written(tell.key)

        try:
            self._disk.run(transaction.actions(), listen)
        except BaseException as error:
            if "done" in heard and isinstance(error, OSError | Disconnected):
                why = error.strerror if isinstance(error, OSError) else "the connection was lost"
                return [f"cleaning up failed ({why}); the next run will finish it"]
            is_anothers = isinstance(error, FileExistsError) and not heard  # the journal, that is
            if not ("done" in heard or is_anothers or isinstance(error, Disconnected)):
                from .rollback import abandon

                journal, bounds = transaction.journal, self._visit.bounds
                abandon(self._disk, bounds, journal, error, witness.abandoned)
            raise
        return []


def _refusal(error: OSError, key: str | None) -> PatchError:
    if isinstance(error, Changed):
        return changed(key)
    return refusal("io_error", f"cannot write: {error.strerror or error}", path=key)

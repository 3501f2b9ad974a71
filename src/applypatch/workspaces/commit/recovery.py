"""Settling a commit that was cut short, so that the tree is wholly old or wholly new."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..protocol import Visit
from .actions import Action, Check, Remove, Sync
from .disk import Disk
from .journal import Journal
from .loading import Loaded, is_cut_off, load
from .rollback import act, observe, roll_back, torn
from .standing import Standing

ROLLED_BACK = "an interrupted patch was rolled back: none of it is applied"
COMPLETED = "an interrupted patch was completed: all of it is applied"


class Outcome(NamedTuple):
    note: str
    is_whole: bool = True
    remains: bool = False
    """Whether the journal is still there."""
    unsettled: Sequence[str] = ()
    """The paths that no other patch may touch until it is gone."""


def recover(visit: Visit, disk: Disk, path: str, forget: Callable[[str], None]) -> Outcome:
    """Settle the journal at `path`. `forget` gets the id of a patch that is rolled back.

    Where files have been edited on both sides of the crash, it does what it can and raises.
    """
    try:
        data = disk.contents(path)
        if data is not None and is_cut_off(data):
            act(disk, [Remove(path)])
            return Outcome(ROLLED_BACK)
    except PermissionError:
        note = f"{visit.bounds.key(path)} is another user's. Their patch may be partly applied, "
        return Outcome(note + "until their next run", is_whole=False, remains=True)
    loaded = load(visit, disk, path, data) if data else None
    if loaded is None:
        note = f"{visit.bounds.key(path)} is ignored: it was written elsewhere, or names paths "
        note += "that it may not touch. Its patch may be partly applied: check, and remove it"
        return Outcome(note, is_whole=False, remains=True)
    journal = loaded.journal
    try:
        if not (loaded.is_done or _finish(disk, loaded)):
            if edited := roll_back(disk, journal, lambda: forget(journal.id), loaded.version):
                raise torn(visit.bounds, journal, edited, "a patch was interrupted")
            return Outcome(ROLLED_BACK)
    except OSError as error:
        why = f"{error.strerror}: {visit.bounds.key(error.filename or path)}"
        note = f"an interrupted patch is partly applied, and cannot be settled yet ({why})"
        paths = [step.path for step in journal.steps]
        return Outcome(note, is_whole=False, remains=True, unsettled=paths)
    try:
        ends = Remove(journal.path), Remove(journal.marked)
        act(disk, [*journal.clear_away(), journal.sync_folders(), *ends])
    except OSError as error:
        return Outcome(f"{COMPLETED}, but cleaning up failed ({error.strerror})", remains=True)
    return Outcome(COMPLETED)


def _finish(disk: Disk, loaded: Loaded) -> bool:
    """Complete the patch if someone has built on it, and if that overwrites nothing."""
    standings = observe(disk, loaded.journal, loaded.version)
    if all(s.now == s.step.new != s.step.old and not (s.staged or s.kept) for s in standings):
        return True  # a power cut took the mark, after the cleaning up
    if not (any(s.is_edited for s in standings) and all(s.can_finish for s in standings)):
        return False
    act(disk, list(_way_on(loaded.journal, standings)))
    return True


def _way_on(journal: Journal, standings: Sequence[Standing]) -> Iterator[Action]:
    left = [s for s in standings if s.state in ("waiting", "halfway")]
    for standing in left:
        yield from standing.rewind()
        yield from journal.take(standing.step)
    yield journal.sync_folders()
    yield from (Check(s.step.kept, s.step.old) for s in left if s.step.old)
    yield journal.mark()
    yield Sync((), [journal.folder])

"""Taking an unmarked commit back, after an error or after a crash: observe, decide, act.

Whatever part of the actions has run, the next observation gives the rest. So this can be killed.
"""

from collections.abc import Callable, Iterator, Sequence

from ...values.errors import PatchError, refusal
from ...values.text import caseless
from ..bounds import Bounds
from .actions import Action, MakeFolder, Move, Remove, RemoveFolder, Sync
from .disk import Changed, Disk
from .journal import FORMAT, Journal
from .standing import Standing, is_half_written, standing_of
from .step import folder_of

_MOST_ROUNDS = 3
_LONGEST_NAME = 60  # characters that leave room for an ending, at four bytes each


def abandon(
    disk: Disk, bounds: Bounds, journal: Journal, cause: BaseException, forget: Callable[[], None]
) -> None:
    """Roll back a commit that has just failed, or raise if the tree is not left wholly old."""
    try:
        held = disk.observe([journal.path, journal.marked])
        if held[journal.marked]:  # the mark could not be made to last
            act(disk, [Move(journal.marked, journal.path), Sync((), [journal.folder])])
        if isinstance(cause, Changed):  # a write in place that found this has written nothing
            spared = (s for s in journal.steps if s.in_place and s.path == cause.filename)
            if removals := [Remove(step.kept) for step in spared]:
                act(disk, removals)
        edited = roll_back(disk, journal, forget)
    except OSError as error:
        message = f"the patch failed, and so did its rollback ({error.strerror}): some files "
        message += "may stay changed until a recovery, which every patch tries first"
        raise refusal("recovery", message) from error
    if edited:
        raise torn(bounds, journal, edited, "the patch failed")


def roll_back(
    disk: Disk, journal: Journal, forget: Callable[[], None], version: int = FORMAT
) -> list[Standing]:
    """Returns the steps that are left as they are, because their files have been edited since.

    A file that cannot be put back does not hold up the others, but the journal stays for it.
    """
    standings = observe(disk, journal, version)
    try:
        act(disk, list(_way_back(standings)))
    except OSError:
        standings = _one_by_one(disk, journal, version)
    forget()
    edited = [s for s in standings if s.is_edited]
    act(disk, list(_clear_away(journal, edited)))
    return edited


def observe(disk: Disk, journal: Journal, version: int) -> list[Standing]:
    """Each step's standing, in the order in which they are taken."""
    steps = journal.in_order()
    held = disk.observe([p for s in steps for p in (s.path, s.staged, s.kept, *s.between)])
    standings = [_looked_into(disk, standing_of(step, held, version)) for step in steps]
    return list(_told_from_namesakes(standings))


def act(disk: Disk, actions: Sequence[Action]) -> None:
    disk.run(actions, lambda _: None)


def torn(bounds: Bounds, journal: Journal, edited: Sequence[Standing], cause: str) -> PatchError:
    names = ", ".join(bounds.key(s.step.path) for s in edited)
    message = f"{cause} and was rolled back, except in files that were edited since: {names}"
    if originals := [bounds.key(_original(journal, s)) for s in edited if s.has_original]:
        message += f". Compare each with what it replaced: {', '.join(originals)}"
    return refusal("recovery", message)


def _one_by_one(disk: Disk, journal: Journal, version: int) -> list[Standing]:
    """Take back each step that can be. A file saved meanwhile is seen as edited next round."""
    for _ in range(_MOST_ROUNDS):
        standings, errors = observe(disk, journal, version), []
        for standing in reversed(standings):
            try:
                if actions := list(_way_back([standing])):
                    act(disk, actions)
            except OSError as error:
                errors.append(error)
        if not errors:
            return standings
    raise errors[0]


def _told_from_namesakes(standings: Sequence[Standing]) -> Iterator[Standing]:
    """Where case is ignored, a file that moves from `Foo` to `foo` is always seen at both."""
    arrived = {
        (caseless(s.step.path), s.now) for s in standings if s.state == "taken" and not s.step.old
    }
    leaving = {caseless(s.step.path) for s in standings if not s.step.new}
    for s in standings:
        if s.kept and not s.step.new and (caseless(s.step.path), s.now) in arrived:
            yield s._replace(state="taken", now=None)
        elif not (s.kept or s.step.old) and caseless(s.step.path) in leaving:
            yield s._replace(state="waiting")
        else:
            yield s


def _looked_into(disk: Disk, standing: Standing) -> Standing:
    step = standing.step
    if step.in_place and standing.state == "contested" and standing.now:
        now, old, new = (disk.contents(p) or b"" for p in (step.path, step.kept, step.staged))
        if is_half_written(now, old, new):
            return standing._replace(state="halfway")
    return standing


def _way_back(standings: Sequence[Standing]) -> Iterator[Action]:
    for standing in reversed(standings):
        step = standing.step
        yield from standing.take_back()
        if not step.old and standing.kept and not standing.is_blocked:
            yield from map(RemoveFolder, step.between)


def _clear_away(journal: Journal, edited: Sequence[Standing]) -> Iterator[Action]:
    left = tuple(f"{s.step.path}/" for s in edited)
    for path, mode in sorted(journal.cleared.items()):
        if not f"{path}/".startswith(left):
            yield MakeFolder(path, mode)
    yield from (Move(s.step.kept, _original(journal, s)) for s in edited if s.has_original)
    yield journal.sync_folders()
    # `.old` goes first: without `.new`, it would say that its step was taken.
    yield from (Remove(step.kept) for step in journal.steps)
    yield from (Remove(step.staged) for step in journal.steps)
    yield journal.sync_folders()
    yield Remove(journal.path)


def _original(journal: Journal, standing: Standing) -> str:
    """Where an original is left: beside its file, if that is where it was kept."""
    step = standing.step
    if step.shelter != folder_of(step.path) or len(step.path.rpartition("/")[2]) > _LONGEST_NAME:
        return step.kept.removesuffix(".old") + ".orig"
    return f"{step.path}.{journal.id}.orig"

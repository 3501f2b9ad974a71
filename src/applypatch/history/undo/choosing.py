"""Which patch to undo, and how to go on if it cannot be."""

from ...values.errors import PatchError, refusal
from ...values.remedies import Remedy
from ..store import LogEntry


def pick(log: list[LogEntry], id: str | None) -> str:
    """The id to undo. Repeated undos walk back through the patches, passing over undos."""
    for entry in log:
        if entry.id == id and entry.undone:
            raise refusal("undo", f"patch {id} is already undone")
        if entry.id == id or (id is None and _stands(entry)):
            return entry.id
    if id is None:
        raise refusal("undo", "there is no patch to undo in this workspace")
    raise refusal("undo", f"no patch {id[:40]} is in this workspace's log")


def with_way_on(error: PatchError, log: list[LogEntry], id: str) -> PatchError:
    """A patch that cannot be undone must not seem to bar those before it."""
    earlier = log[[entry.id for entry in log].index(id) + 1 :]
    *rest, last = error.problems
    entry = next(filter(_stands, earlier), None)
    if last.remedy or not entry:
        return error
    return PatchError(*rest, last._replace(remedy=Remedy("undo_earlier", entry.id)))


def _stands(entry: LogEntry) -> bool:
    return not (entry.undone or entry.undoes)

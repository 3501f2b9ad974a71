"""Finishing a commit that was cut short, so that the tree is wholly old or wholly new.

Every action here can be repeated, so recovery survives being killed itself.
"""

import json
import os
from collections.abc import Callable
from typing import Any

from ...values.errors import PatchError, refusal
from ...values.files import Digest
from ..bounds import Bounds
from ..gate import Gate
from ..local import system
from .journal import FORMAT, MARK, Journal
from .step import Step, digest_at, in_order, remove

_LARGEST_JOURNAL = 256 << 20
_START = b'{"format": '
_ROLLED_BACK = "an interrupted patch was rolled back: none of it is applied"


def recover(bounds: Bounds, gate: Gate, path: str, forget: Callable[[str], None]) -> str:
    """Settle the journal at `path`. Says what became of its patch.

    `forget` gets the id of a patch that is rolled back.
    """
    name = os.path.basename(path)
    data = _read(path)
    if data is not None and b"\n" not in data and _START.startswith(data.rstrip(b"\0")[:11]):
        remove(path)  # it was cut off as it was written, so nothing had been staged
        return _ROLLED_BACK
    journal = _own_journal(bounds, gate, path, data or b"")
    if journal is None or data is None:
        return f"{name} is ignored: it was written elsewhere, or names paths that it may not touch"
    edited = [step for step in journal.steps if _is_edited(step)]
    if data.endswith(b"\n" + MARK) or (edited and _finish(journal)):
        journal.clean_up(done=True)
        return "an interrupted patch was completed: all of it is applied"
    forget(journal.id)
    roll_back(journal)
    message = _ROLLED_BACK
    if edited:
        names = ", ".join(bounds.key(step.path) for step in edited)
        message += f", except in files that were edited since: {names}"
        message += f" (any original is beside its file, ending in .{journal.id}.orig)"
    return message


def roll_back(journal: Journal) -> None:
    steps = in_order(journal.steps)[::-1]
    for step in steps:
        if _is_edited(step):
            if step.old:
                os.replace(step.kept, f"{step.path}.{journal.id}.orig")
        elif step.is_taken:
            step.take_back()
        step.remove_made_folders()
    system.sync(folders=journal.folders())
    journal.clean_up(done=False)


def _is_edited(step: Step) -> bool:
    """Whether someone has built on the patched file since."""
    return step.is_taken and digest_at(step.path) not in (step.old, step.new)


def _finish(journal: Journal) -> bool:
    """Take the remaining steps, if that overwrites nothing. Later edits then keep their footing."""

    def is_ready(step: Step) -> bool:
        now = digest_at(step.path)
        if step.is_taken:
            return now != step.old or now == step.new
        return now == step.old and digest_at(step.staged) == step.new

    if not all(map(is_ready, journal.steps)):
        return False
    for step in in_order(journal.steps):
        if not step.is_taken:
            step.take()
    system.sync(folders=journal.folders())
    journal.mark_done()
    system.sync([journal.path])
    return True


def _read(path: str) -> bytes | None:
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read(_LARGEST_JOURNAL)


def _own_journal(bounds: Bounds, gate: Gate, path: str, data: bytes) -> Journal | None:
    """The journal, if it was written here. A cloned repository could carry any file of its name."""
    try:
        record = json.loads(data.partition(b"\n")[0])
        if record["inodes"] != [os.stat(bounds.root).st_ino, os.stat(path).st_ino]:
            return None
        if record["format"] != FORMAT:
            message = "a newer apply_patch was interrupted here: run its apply_patch recover"
            raise refusal("recovery", message)
        name = record["id"]
        steps = [_step(bounds, gate, s, f"{name}-{n}") for n, s in enumerate(record["steps"])]
        prune = [_admitted(bounds, gate, key) for key in record["prune"]]
        sound = name.isalnum() and all(map(bounds.holds, prune))
        return Journal(path, name, steps, prune) if sound else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _step(bounds: Bounds, gate: Gate, record: dict[str, Any], tag: str) -> Step:
    # A step acts only where its own `.old` or `.new` stands, and a clone can put neither outside
    # the workspace. So a path that was allowed out there needs no second approval.
    def digest(pair: list[int] | None) -> Digest | None:
        return None if pair is None else (pair[0], pair[1])

    path, up = _admitted(bounds, gate, record["path"]), record["up"]
    if not 0 <= up <= record["path"].count("/"):
        raise ValueError(up)
    return Step(path, up, digest(record["old"]), digest(record["new"]), tag)


def _admitted(bounds: Bounds, gate: Gate, key: str) -> str:
    path = bounds.path(key)
    if (
        os.path.normpath(path) != path
        or os.path.realpath(folder := os.path.dirname(path)) != folder
    ):
        raise ValueError(key)
    try:
        gate.check(path)
    except PatchError:
        raise ValueError(key) from None
    return path

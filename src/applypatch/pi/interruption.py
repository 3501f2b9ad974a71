"""What became of a call that was cut short: by an abort, or the death of the child or of pi.

Recovery alone cannot say. With no journal to settle, the patch may be finished or not yet begun.
So nothing is written until pi's session holds an intent, against which the files can be checked.
"""

import os
from typing import TypedDict

from .. import pipeline
from ..pipeline.turn import Turn
from ..report import Result
from ..values.errors import PatchError
from ..values.text import note_line
from ..workspaces.commit.step import digest_at
from . import view

_NOT_APPLIED = "apply_patch was interrupted, and none of the patch is applied. No file was changed."
_APPLIED = "apply_patch was interrupted, but all of the patch is applied. Do not send it again."
_UNKNOWN = (
    "apply_patch was interrupted, and the files do not show whether the patch was applied: "
    "read them before you send it again."
)


class Intent(TypedDict):
    root: str
    files: dict[str, list[str]]
    """For each path, a fingerprint from before the patch and one from after."""


def intent(plan: Result, root: str | None) -> Intent:
    with Turn(root, {}) as turn:
        workspace = turn.visit.bounds
    after = {c.path: c.after.checksum() for c in plan.files if c.after}
    files = {
        key: [_fingerprint(digest_at(workspace.path(key))), _fingerprint(after.get(key))]
        for key in plan.paths
    }
    return {"root": workspace.root, "files": files}


def settle(intent: Intent | None = None, cause: str | None = None) -> view.Reply:
    """Make the tree whole, and answer the call with how it stands."""
    notes = [cause] if cause else []
    verdict = _NOT_APPLIED
    if intent:
        try:
            notes += pipeline.recover(intent["root"])
            verdict = _verdict(intent)
        except (PatchError, OSError) as error:
            why = error.problems[0].message if isinstance(error, PatchError) else error
            notes.append(f"run apply_patch recover, which could not be done here: {why}")
            verdict = _UNKNOWN
    lines = [verdict, *(note_line(note) for note in notes)]
    return view.message(["\n".join(lines)], failed=verdict != _APPLIED)


def _verdict(intent: Intent) -> str:
    now = [_fingerprint(digest_at(os.path.join(intent["root"], key))) for key in intent["files"]]
    before, after = map(list, zip(*intent["files"].values(), strict=True))
    if before == after or now not in (before, after):
        return _UNKNOWN
    return _APPLIED if now == after else _NOT_APPLIED


def _fingerprint(digest: tuple[int, int] | None) -> str:
    return "{}:{:08x}".format(*digest) if digest else "none"

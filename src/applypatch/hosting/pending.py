"""A call that is reviewed together with others, before any of them is written.

It is shown as the earlier ones would leave the files: `create f` fits after `delete f`. If it
rests on one of them, it is planned again when its turn comes, since that one may have been
rejected. It is then written only if it makes the same change, in the same place, as was shown.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from ..pipeline import Call, Question
from ..pipeline.call import changed_in_review
from ..planning import Change
from ..report import Result
from ..values.edits import between
from ..values.errors import PatchError, refusal
from ..values.files import File
from ..values.options import Options
from ..values.patch import Patch
from ..workspaces.protocol import Root
from . import threads
from .outcome import Outcome
from .overlay import Files, Overlay

_ASSUMED = "this was tried on the files as the earlier calls will leave them, if they are approved"
_DIFFERS = "the change would now differ from the one approved: read the file, and send it again"


class Pending:
    def __init__(self, patch: Patch, root: Root, options: Options) -> None:
        self._overlay = Overlay(root)
        self._call = Call(patch, self._overlay, options, review=True)
        self._shown: Result | None = None
        self._expected: Files = {}  # the real files, as it read them or as a sibling left them
        self._is_stale = False
        self.rests_on: list[Pending] = []
        """The earlier calls without which it would not have been shown as it was."""

    @property
    def writes(self) -> Files:
        return self._shown.writes if self._shown else {}

    async def prepare(self, earlier: Sequence["Pending"]) -> Question | Outcome:
        """The question, or the outcome of a call that leaves nothing to ask. Nothing is written."""
        overlay = self._overlay
        overlay.lay({key: file for call in earlier for key, file in call.writes.items()})
        outcome: Question | Outcome
        try:
            outcome = await threads.step(self._call)
        except PatchError as error:
            outcome = error
        if overlay.assumed and not isinstance(outcome, Question):
            outcome.notes += (_ASSUMED,)
        self._expected, self._is_stale = overlay.real, bool(overlay.assumed)
        self.rests_on = [call for call in earlier if not overlay.assumed.isdisjoint(call.writes)]
        self._shown = outcome.plan if isinstance(outcome, Question) else None
        return outcome

    def follow(self, written: Result) -> None:
        """A sibling has been written, which is no reason to refuse this one."""
        shared = {key: file for key, file in written.writes.items() if key in self._expected}
        self._expected |= shared
        self._is_stale |= bool(shared)

    async def write(self) -> Result:
        """Write what was approved, or raise."""
        self._overlay.lay({})
        if self._is_stale:
            self._call.start_over()
            outcome = await threads.step(self._call)
            if isinstance(outcome, Result):  # nothing is left to change
                return outcome
            self._check(outcome.plan)
        self._call.answer(Question(plan=self._shown), yes=True)
        return await threads.run(self._call)

    def _check(self, now: Result | None) -> None:
        assert self._shown and now
        for key, file in self._overlay.real.items():
            if _text(file) != _text(self._expected.get(key, file)):
                raise self._call.told(changed_in_review(key))
        shown, changes = self._shown.files, now.files
        if len(shown) != len(changes) or not all(map(_is_same, shown, changes)):
            raise self._call.told(refusal("changed", _DIFFERS, path=changes[0].path))


def _text(file: File | None) -> str | None:
    return file.text if file else None


def _is_same(shown: Change, now: Change) -> bool:
    """Whether the same lines give way to the same lines, though others may have moved them."""
    if _outline(shown) != _outline(now):
        return False
    if not (shown.before and shown.after and now.before):
        return (_text(shown.before), _text(shown.after)) == (_text(now.before), _text(now.after))
    old, new = shown.before.text, now.before.text
    drift = between(old, new)
    ends = [edit.end for edit in drift]
    shifts = list(accumulate((len(e.new) - (e.end - e.start) for e in drift), initial=0))
    expected = [
        (start + shifts[bisect_right(ends, start)], old[start:end], added)
        for start, end, added in shown.edits
    ]
    return expected == [(start, new[start:end], added) for start, end, added in now.edits]


def _outline(change: Change) -> tuple[object, ...]:
    sides = (file and (file.kind, file.executable) for file in (change.before, change.after))
    return change.kind, change.path, change.old_path, *sides

"""How far a step got, judged from what its three paths hold, and the way back or on from there."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from .actions import Action, Move, Overwrite, Remove, Restore, Sync, Withdraw
from .fingerprints import Fingerprint
from .step import Step

State = Literal["waiting", "halfway", "taken", "built_on", "contested"]
"""
waiting    the path is as the commit found it, or as another program has left it since
halfway    the original has left, or is partly overwritten, and the new file is not wholly there
taken      the new file is there
built_on   it was, and another program has since edited it, or removed our way back
contested  another program has written to the path, and we cannot say what it saw there
"""

_SECTOR = 512


class Standing(NamedTuple):
    step: Step
    state: State
    now: Fingerprint | None
    staged: Fingerprint | None
    kept: Fingerprint | None
    is_blocked: bool
    """Whether a file or a link stands where one of its folders would. Nothing is done beyond it."""

    @property
    def is_edited(self) -> bool:
        return self.state in ("built_on", "contested")

    @property
    def has_original(self) -> bool:
        return bool(self.step.old and self.kept)

    @property
    def can_finish(self) -> bool:
        """Whether the step can be completed with no work of anybody's overwritten."""
        step = self.step
        if self.state in ("taken", "built_on"):
            return not step.old or self.kept in (step.old, None)
        if self.state == "halfway":
            return (self.kept, self.staged) == (step.old, step.new)
        is_staged = (self.staged or self.kept) == step.new and bool(step.old or self.kept)
        return self.state == "waiting" and self.now == step.old and is_staged

    def take_back(self) -> list[Action]:
        """Put the original in its place again."""
        step = self.step
        path, staged, kept = step.path, step.staged, step.kept
        if self.state not in ("halfway", "taken"):
            return []
        if self.now is None:
            return [*step.make_folders(), Move(kept, path)]
        if step.in_place:
            return [Overwrite(kept, path, self.now), Sync([path])]
        if not step.old:
            return [Withdraw(path, staged, self.now)]
        if step.old == step.new:
            return [Withdraw(path, staged, self.now), Move(kept, path)]
        return [Restore(path, staged, kept, self.now)]

    def rewind(self) -> list[Action]:
        """Bring an unfinished step to where it stood when it was just staged."""
        step = self.step
        if not (step.old and step.new):
            return []
        return [
            *self.take_back(),
            Remove(step.kept) if self.staged else Move(step.kept, step.staged),
        ]


def standing_of(step: Step, held: Mapping[str, Fingerprint | None], version: int) -> Standing:
    """A write in place that stopped halfway is `contested` here: see `is_half_written`."""
    is_blocked = any(held[folder] for folder in step.between)
    facts = None if is_blocked else held[step.path], held[step.staged], held[step.kept]
    return Standing(step, _state(step, *facts, version), *facts, is_blocked)


def _state(
    step: Step, now: str | None, staged: str | None, kept: str | None, version: int
) -> State:
    old, new = step.old, step.new
    if kept is None:  # if the new file is there all the same, ours have been swept away
        return "built_on" if new and now == new != old and not staged else "waiting"
    if step.in_place:
        return "waiting" if kept != old or now == old else "taken" if now == new else "contested"
    if staged and old and now is None:
        return "halfway"
    if staged:  # version 1 kept every original before it took any step
        return "waiting" if not old or now == kept or version == 1 else "contested"
    if kept == new != old and old:
        return "waiting"  # for an exchange, or after one back
    if now == new:
        return "taken"
    return "waiting" if now == (old and kept) else "built_on"


def is_half_written(now: bytes, old: bytes, new: bytes) -> bool:
    """Whether `now` is one file written partly over the other, as no person would edit it.

    A write stops between sectors. After a power cut, any sector may be of either file, or empty.
    """
    shorter, longer = sorted([len(old), len(new)])
    is_between = shorter < len(now) < longer and not len(now) % _SECTOR
    if not (is_between or len(now) in (shorter, longer)):
        return False
    for start in range(0, len(now), _SECTOR):
        part, one, other = (data[start : start + _SECTOR] for data in (now, old, new))
        # Where one file ends, the sector goes on with the other, or with nothing.
        sectors = one + other[len(one) :], other + one[len(other) :]
        if not any(sector.startswith(part.rstrip(b"\0")) for sector in sectors):
            return False
    return True

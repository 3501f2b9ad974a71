"""One operation of a kept patch, as answers and drops reshape it."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from posixpath import basename, splitext

from ...values.errors import Code, Problem, refusal
from ...values.liberties import Liberty
from ...values.patch import Hunk, Operation, Replacement
from .units import Unit, changed_lines, is_alike, is_withdrawal, mended, parts_of, units_of

_UNANSWERED = "this failed {} is left unanswered"
_OTHER_FORM = "; its answer must be in the format in which it was first sent"
_OWN_HEADER = "; a landmark sent alone needs a header of its own if a hunk follows it"
_OUT_OF_DATE = "the file has changed since the patch was kept, and only a number places this hunk"
_CHANGED = (
    "the file has changed since the patch was kept, and this would destroy it: read it, and "
    "send this section again to confirm it"
)


class Section:
    def __init__(
        self, op: int, operation: Operation, codes: Mapping[int | None, Code], has_changed: bool
    ) -> None:
        """`has_changed` is whether its file is known to have changed since it was kept."""
        if has_changed:  # then a hunk that was already applied is tried again
            codes = {hunk: code for hunk, code in codes.items() if code != "already_applied"}
        self.op, self.operation, self._has_changed = op, operation, has_changed
        self.fault = codes.get(None)
        """Why it failed as a whole, until that is answered."""
        self.units = units_of(operation, codes)
        if has_changed:
            self.units = [unit.unnumbered() for unit in self.units]
        self.left_out: list[Liberty] = []
        self.has_other_form = False
        """Whether hunks were sent in answer to its string edits, or those to its hunks."""
        self._before: list[Operation] = []  # answers ahead of it, or in its place
        self._is_given_up = False

    @property
    def failed(self) -> list[Unit]:
        return [unit for unit in self.units if unit.code]

    def give_up(self, *answers: Operation) -> None:
        """Put whole sections in its place, or nothing."""
        self._before += [answer for answer in answers if not _is_withdrawal(answer)]
        self.fault, self.units, self._is_given_up = None, [], True

    def clear_way(self, deletion: Operation) -> None:
        """Delete the file that stands where its own is to go."""
        self._before.append(deletion)
        self.fault = None

    def take_header(self, answer: Operation) -> None:
        """Keep its hunks, under the answer's paths."""
        self.fault, to = None, answer.to or self.operation.to
        kind = answer.kind if answer.to else self.operation.kind
        paths = self.operation._replace(path=answer.path, to=to, alias=None, short=None)
        self.operation = paths._replace(kind=kind)

    def drop(self, hunks: set[int | None]) -> None:
        """Leave out these hunks with their landmarks or, for None, the whole section."""
        if None in hunks:
            if self.failed and not self.fault and any(u.change and not u.code for u in self.units):
                raise refusal(
                    "resume",
                    "some of its hunks fit: resume again, naming the one to drop",
                    op=self.op,
                )
            return self.give_up()
        if not hunks.issubset(range(self.units[-1].numbers.stop if self.units else 0)):
            raise refusal(
                "resume", "the kept patch has no such hunk to drop: resume again", op=self.op
            )
        units = []
        for unit in self.units:
            if unit.numbers[-1] not in hunks:  # then at most its landmarks are named
                is_unguided = not hunks.isdisjoint(unit.numbers)
                code = None if unit.is_sound else unit.code
                units.append(unit._replace(guides=(), code=code) if is_unguided else unit)
        self.units = units
        return None

    def mend(self, given: Iterator[list[Unit]]) -> None:
        """Take from `given` the answers to each of its failed units."""
        units: list[Unit] = []
        for unit in self.units:
            if unit.code and (answers := next(given)):
                units += self._mended(unit, answers)
            elif unit.code == "already_applied":
                self.leave_out("it was already applied", unit.numbers[-1])
            else:
                units.append(unit)
        self.units = units

    def leave_out(self, why: str, hunk: int | None = None) -> None:
        self.left_out.append(Liberty("left_out", f"left out, as {why}", self.operation.path, hunk))

    def is_kin(self, answer: Operation) -> bool:
        """Whether an answer that names another file is this section again, with its path mended."""
        operation = self.operation
        if answer.kind != operation.kind:
            return False
        if answer.to == operation.to and (answer.to or is_header(answer)):
            return True
        one, other = (splitext(basename(it.path).lower())[0] for it in (operation, answer))
        has_like_name = SequenceMatcher(None, one, other).ratio() >= 0.7
        return has_like_name or not _content(operation).isdisjoint(_content(answer))

    def unanswered(self) -> Iterator[Problem]:
        path, what = self.operation.path, "edit" if self.operation.replacements else "hunk"
        if self.fault == "changed":
            yield Problem("changed", _CHANGED, self.op, self.operation.to or path)
        elif self.fault:
            yield Problem("resume", _UNANSWERED.format("section"), self.op, path)
        for unit in self.units:
            if unit.code == "changed":
                yield Problem("changed", _OUT_OF_DATE, self.op, path, unit.numbers[-1])
            elif unit.needs_answer:
                hint = _OTHER_FORM if self.has_other_form else _OWN_HEADER * unit.is_aimable
                message = _UNANSWERED.format(what) + hint
                yield Problem("resume", message, self.op, path, unit.numbers[-1])

    def operations(self) -> list[Operation]:
        """What it has come to."""
        parts = list(parts_of(self.units))
        operation = self.operation._replace(
            hunks=tuple(part for part in parts if isinstance(part, Hunk)),
            replacements=tuple(part for part in parts if isinstance(part, Replacement)),
        )
        if operation.hunks[-1:] != self.operation.hunks[-1:]:
            operation = operation._replace(may_be_cut=False)
        is_gone = self._is_given_up or (is_header(operation) and not operation.to)
        return self._before if is_gone else [*self._before, operation]

    def _mended(self, failed: Unit, answers: list[Unit]) -> list[Unit]:
        units = [unit._replace(code=None) for unit in mended(failed, answers)]
        if self._has_changed and failed.code == "ambiguous":
            # The number that the refusal gave for one place may now be another's.
            units = [unit.unnumbered() for unit in units]
        is_kept = any(is_alike(failed.change, unit.change) for unit in units)
        if units and changed_lines(failed.change) and not is_kept:
            self.leave_out("its answer changes other lines", failed.numbers[-1])
        return units


def is_header(answer: Operation) -> bool:
    """Whether it names a file to edit or move, and says no more."""
    is_bare = not (answer.hunks or answer.replacements) and answer.executable is None
    return is_bare and answer.kind in ("update", "move")


def _is_withdrawal(answer: Operation) -> bool:
    return bool(answer.replacements) and all(map(is_withdrawal, answer.replacements))


def _content(operation: Operation) -> set[str]:
    whole = changed_lines(Replacement("", operation.text or ""))
    return whole.union(*(changed_lines(unit.change) for unit in units_of(operation)))

"""One operation of a kept patch, as answers and drops reshape it."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from posixpath import basename, splitext

from ...values.errors import Code, Problem, refusal
from ...values.patch import Hunk, Operation, Replacement
from .units import Unit, changed_lines, is_withdrawal, parts_of, units_of

_HOW = "resume again with an answer to every failure"
_UNANSWERED = f"this failed {{}} is left unanswered: {_HOW}"
_OWN_HEADER = "; a landmark sent alone needs a header of its own if a hunk follows it"
_CHANGED = (
    "the file has changed since the patch was kept, and this would destroy it: read it, and "
    f"{_HOW}, this section included"
)


class Section:
    def __init__(self, op: int, operation: Operation, codes: Mapping[int | None, Code]) -> None:
        self.op, self.operation = op, operation
        self.fault = codes.get(None)
        """Why it failed as a whole, until that is answered."""
        self.units = units_of(operation, codes)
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

    def is_kin(self, answer: Operation) -> bool:
        """Whether an answer that names another file is this section again, with its path mended."""
        operation = self.operation
        if answer.kind != operation.kind:
            return False
        if answer.to == operation.to and (answer.to or is_header(answer)):
            return True
        one, other = (splitext(basename(it.path).lower())[0] for it in (operation, answer))
        is_alike = SequenceMatcher(None, one, other).ratio() >= 0.7
        return is_alike or not _content(operation).isdisjoint(_content(answer))

    def unanswered(self) -> Iterator[Problem]:
        path, what = self.operation.path, "edit" if self.operation.replacements else "hunk"
        if self.fault == "changed":
            yield Problem("changed", _CHANGED, self.op, self.operation.to or path)
        elif self.fault:
            yield Problem("resume", _UNANSWERED.format("section"), self.op, path)
        for unit in self.units:
            if unit.needs_answer:
                message = _UNANSWERED.format(what) + (_OWN_HEADER if unit.is_aimable else "")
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


def is_header(answer: Operation) -> bool:
    """Whether it names a file to edit or move, and says no more."""
    is_bare = not (answer.hunks or answer.replacements) and answer.executable is None
    return is_bare and answer.kind in ("update", "move")


def _is_withdrawal(answer: Operation) -> bool:
    return bool(answer.replacements) and all(map(is_withdrawal, answer.replacements))


def _content(operation: Operation) -> set[str]:
    whole = changed_lines(Replacement("", operation.text or ""))
    return whole.union(*(changed_lines(unit.change) for unit in units_of(operation)))

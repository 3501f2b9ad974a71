"""Which of a file's answers belong to which of its failed units.

Answers come in the order of the failures, so where there is one for each, order decides. Otherwise
an answer goes to the failure whose changed lines it shares.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from .units import Unit, changed_lines


def pair(failed: Sequence[Unit], answers: Sequence[Unit]) -> list[list[Unit]]:
    """For each failed unit, its answers."""
    kinship = _Kinship(failed)
    needy = [n for n, unit in enumerate(failed) if unit.needs_answer]
    for reading in _readings(kinship, answers, len(needy)):
        for places in (range(len(failed)), needy):
            if len(places) == len(reading) and all(map(kinship.allows, places, reading)):
                return _gathered(failed, places, reading)
    return _gathered(failed, _by_kinship(kinship, answers, needy), answers)


class _Kinship:
    def __init__(self, failed: Sequence[Unit]) -> None:
        self.failed = failed
        self._lines = [changed_lines(unit.change) for unit in failed]
        self._owners: dict[str, int | None] = {}  # None for a line that several have
        for n, lines in enumerate(self._lines):
            for line in lines:
                self._owners[line] = None if line in self._owners else n

    def owner(self, answer: Unit) -> int | None:
        """The failure that alone has most of the answer's lines, if any has one."""
        owners = map(self._owners.get, sorted(changed_lines(answer.change)))
        votes = Counter(n for n in owners if n is not None)
        return max(votes, key=votes.__getitem__, default=None)

    def allows(self, n: int, answer: Unit) -> bool:
        """Whether `answer` could be meant for failure `n`."""
        if not answer.change:
            return self.failed[n].is_aimable
        return self.owner(answer) is None or bool(self._lines[n] & changed_lines(answer.change))


def _readings(kinship: _Kinship, answers: Sequence[Unit], needed: int) -> Iterator[Sequence[Unit]]:
    """The answers as sent and then, if they are too few, with guides that stand alone.

    A landmark and then a hunk read as one answer. They may be two: the guide for an ambiguous hunk,
    and then the correction of a stale one. They are never taken so if the hunk needs that guide.
    """
    yield answers
    for may_be_bare in (True, False) if len(answers) < needed else ():
        reading = []
        for answer in answers:
            owner = kinship.owner(answer)
            is_bare = may_be_bare and owner is not None and not kinship.failed[owner].is_aimable
            alone = answer.guides if is_bare else answer.guides[:-1]
            reading += [Unit((guide,), None) for guide in alone]
            reading.append(answer._replace(guides=answer.guides[len(alone) :]))
        yield reading


def _by_kinship(kinship: _Kinship, answers: Sequence[Unit], needy: list[int]) -> list[int]:
    """An answer like no failure goes to the next that lacks one, or else with the answer before."""
    owners = [kinship.owner(answer) for answer in answers]
    lacking = set(needy).difference(owners)
    places: list[int] = []
    place, taken = 0, -1
    for answer, owner in zip(answers, owners, strict=True):
        if owner is not None:
            place = taken = owner
        elif (n := _next_needy(kinship.failed, taken)) in lacking and kinship.allows(n, answer):
            place = taken = n
            lacking.remove(n)
        places.append(place)
    return places


def _next_needy(failed: Sequence[Unit], after: int) -> int:
    return next(n for n in count(after + 1) if n == len(failed) or failed[n].needs_answer)


def _gathered(
    failed: Sequence[Unit], places: Sequence[int], answers: Sequence[Unit]
) -> list[list[Unit]]:
    given: list[list[Unit]] = [[] for _ in failed]
    for n, answer in zip(places, answers, strict=True):
        if answer.change or given[n] or failed[n].is_aimable:
            given[n].append(answer)
    return given

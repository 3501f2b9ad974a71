"""Which of a file's answers belong to which of its failed units.

Answers come in the order of the failures, so where there is one for each, order decides. Otherwise
an answer goes to the failure whose changed lines it shares. A failure that gets none is refused as
unanswered, so doubt leaves it without one: taking a wrong answer would lose its change.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from .units import Unit, changed_lines, is_alike


def pair(failed: Sequence[Unit], readings: Iterable[Sequence[Unit]]) -> list[list[Unit]]:
    """For each failed unit, its answers. The first of the `readings` is the answers as sent."""
    pairing, tried = _Pairing(failed), []
    for answers in readings:
        tried.append(given := pairing.given(answers))
        if pairing.is_settled(given):
            return given
    return next(filter(pairing.is_complete, tried), tried[0])


class _Pairing:
    def __init__(self, failed: Sequence[Unit]) -> None:
        self._failed = failed
        self._needy = [n for n, unit in enumerate(failed) if unit.needs_answer]
        self._lines = [changed_lines(unit.change) for unit in failed]
        self._owners: dict[str, int | None] = {}  # None for a line that several have
        for n, lines in enumerate(self._lines):
            for line in lines:
                self._owners[line] = None if line in self._owners else n

    def is_complete(self, given: list[list[Unit]]) -> bool:
        """Whether each failure has an answer, and no guide is left over."""
        has_stray_guide = any(len(own) > 1 and not all(it.change for it in own) for own in given)
        return all(given[n] for n in self._needy) and not has_stray_guide

    def is_settled(self, given: list[list[Unit]]) -> bool:
        """Whether it is complete, with answers that are like their failures."""
        is_like = (any(self._is_like(n, answer) for answer in given[n]) for n in self._needy)
        return self.is_complete(given) and all(is_like)

    def given(self, answers: Sequence[Unit]) -> list[list[Unit]]:
        given: list[list[Unit]] = [[] for _ in self._failed]
        for n, answer in zip(self._places(answers), answers, strict=True):
            given[n].append(answer)
        for n in self._needy:
            if not any(self._allows(n, answer) for answer in given[n]):
                given[n] = []
        return given

    def _places(self, answers: Sequence[Unit]) -> Sequence[int]:
        """The failure that each answer is for."""
        for places in (range(len(self._failed)), self._needy):
            if len(places) == len(answers) and all(map(self._allows, places, answers)):
                return places
        owners = list(map(self._owner, answers))
        lacking = sorted(set(self._needy).difference(owners), reverse=True)
        found, place = [], 0
        for answer, owner in zip(answers, owners, strict=True):
            if owner is not None:
                place = owner
            elif lacking and self._is_like(lacking[-1], answer):
                place = lacking.pop()
            found.append(place)  # an answer that is like no failure goes with the one before it
        return found

    def _known(self, answer: Unit) -> list[str]:
        """Its lines that some failure has too. Added ones say more, as a correction keeps them."""
        known = sorted(line for line in changed_lines(answer.change) if line in self._owners)
        return [line for line in known if line[0] == "+"] or known

    def _owner(self, answer: Unit) -> int | None:
        """The failure that has most of the answer's lines, of those that no other has."""
        owners = map(self._owners.get, self._known(answer))
        votes = Counter(n for n in owners if n is not None)
        return max(votes, key=votes.__getitem__, default=None)

    def _allows(self, n: int, answer: Unit) -> bool:
        """Whether `answer` could be meant for failure `n`."""
        if self._is_like(n, answer):
            return True
        # A hunk that lacked only a place has no reason to come back as another.
        may_differ = len(self._failed) == 1 or not (self._failed[n].is_aimable and self._lines[n])
        return bool(answer.change) and may_differ and not self._known(answer)

    def _is_like(self, n: int, answer: Unit) -> bool:
        """Whether it shares a line with failure `n` or, if with no failure, most of its words."""
        if not answer.change:
            return self._failed[n].is_aimable
        if known := self._known(answer):
            return not self._lines[n].isdisjoint(known)
        return is_alike(self._failed[n].change, answer.change)

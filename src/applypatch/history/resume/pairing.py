"""Which of a file's answers belong to which of its failed units.

Answers come in the order of the failures, so where there is one for each, order decides. Otherwise
an answer goes to the failure whose changed lines it shares. A failure that gets none is refused as
unanswered, so doubt leaves it without one: taking a wrong answer would lose its change.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from .units import Unit, changed_lines, is_alike


def pair(failed: Sequence[Unit], answers: Sequence[Unit]) -> list[list[Unit]]:
    """For each failed unit, its answers."""
    pairing = _Pairing(failed)
    as_sent = pairing.given(answers)
    if pairing.is_complete(as_sent):
        return as_sent
    for reading in pairing.with_guides_alone(answers):
        given = pairing.given(reading)
        has_stray_guide = any(len(own) > 1 and not all(it.change for it in own) for own in given)
        if pairing.is_complete(given) and not has_stray_guide:
            return given
    return as_sent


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
        return all(given[n] for n in self._needy)

    def given(self, answers: Sequence[Unit]) -> list[list[Unit]]:
        given: list[list[Unit]] = [[] for _ in self._failed]
        for n, answer in zip(self._places(answers), answers, strict=True):
            given[n].append(answer)
        for n in self._needy:
            if not any(self._allows(n, answer) for answer in given[n]):
                given[n] = []
        return given

    def with_guides_alone(self, answers: Sequence[Unit]) -> Iterator[list[Unit]]:
        """Other readings of the answers, in which a guide is an answer by itself.

        A landmark and then a hunk read as one answer. They may be two: the guide for an ambiguous
        hunk, and the correction of a stale one. They never are if that hunk needs the guide too.
        """
        for may_be_bare in (True, False):
            reading = []
            for answer in answers:
                owner = self._owner(answer)
                is_bare = may_be_bare and owner is not None and not self._failed[owner].is_aimable
                alone = answer.guides if is_bare else answer.guides[:-1]
                reading += [Unit((guide,), None) for guide in alone]
                reading.append(answer._replace(guides=answer.guides[len(alone) :]))
            yield reading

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

    def _owner(self, answer: Unit) -> int | None:
        """The failure that has most of the answer's lines, of those that no other has."""
        owners = map(self._owners.get, sorted(changed_lines(answer.change)))
        votes = Counter(n for n in owners if n is not None)
        return max(votes, key=votes.__getitem__, default=None)

    def _allows(self, n: int, answer: Unit) -> bool:
        """Whether `answer` could be meant for failure `n`."""
        if self._is_like(n, answer):
            return True
        # A hunk that lacked only a place has no reason to come back as another.
        may_differ = len(self._failed) == 1 or not (self._failed[n].is_aimable and self._lines[n])
        return bool(answer.change) and may_differ and self._owner(answer) is None

    def _is_like(self, n: int, answer: Unit) -> bool:
        """Whether it shares a line with failure `n` or, if with none, most of its words."""
        if not answer.change:
            return self._failed[n].is_aimable
        if self._owner(answer) is not None:
            return not self._lines[n].isdisjoint(changed_lines(answer.change))
        return is_alike(self._failed[n].change, answer.change)

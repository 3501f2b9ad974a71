"""A round of replacements in the planner's terms. Only a string edit loads this."""

from collections.abc import Iterator

from ..placing import Placement
from ..replacing import Failure, Made, Round, rounds
from ..values.errors import Problem
from ..values.liberties import Liberty
from ..values.remedies import Voice
from .syntax import Step

__all__ = ["Account", "rounds"]


class Account:
    """What there is to tell of one round of operation `op`. Replacements go by their number."""

    def __init__(self, op: int, path: str, round: Round) -> None:
        self._op, self._path, self._round = op, path, round
        self.failures: dict[int, Failure] = {}
        self.liberties: list[Liberty] = []
        self.notes: list[str] = []
        parts, loose = {}, []
        for n, outcome in enumerate(round.outcomes, round.first):
            if not isinstance(outcome, Made):
                self.failures[n] = outcome
                continue
            parts[n] = outcome.edits
            if outcome.note:
                self.notes.append(f"{path}, edit {n + 1}: {outcome.note}")
            if outcome.liberties:
                self.liberties += [one._replace(path=path, hunk=n) for one in outcome.liberties]
                loose.append(n)
        self.step = Step(op, round.source, parts, frozenset(loose))

    def problems(self, voice: Voice, explained: int) -> Iterator[Problem]:
        """One for each failure. The first few are `explained`."""
        shown: dict[str, int] = {}
        for k, (n, failure) in enumerate(self.failures.items()):
            miss, old = failure.miss, self._round.replacements[n - self._round.first].old
            problem = Problem(miss.code, miss.message, remedy=miss.remedy)
            if k < explained and old:
                problem = self._explained(n, voice)
                if miss.code == "ambiguous" and shown.setdefault(old, n) != n:
                    same = f"The same candidates as for {voice.unit} {shown[old] + 1}."
                    problem = problem._replace(recovery=same)
            yield problem._replace(op=self._op, path=self._path, hunk=n)

    def _explained(self, n: int, voice: Voice) -> Problem:
        from ..replacing import advice
        from ..replacing.loose import hunk_of
        from .misses import problems_of

        source, failure = self._round.source, self.failures[n]
        replacement = self._round.replacements[n - self._round.first]
        placement = Placement(source, [hunk_of(replacement)], [], {}, [], {0: failure.miss})
        (problem,) = problems_of(placement, voice, False, 1)
        recovery = advice.own_words(source, replacement, failure) or problem.recovery
        if recovery and self._round.is_renumbered:
            recovery += f"\nThis is the file as the {voice.unit}s before this one would leave it."
        return problem._replace(recovery=recovery)

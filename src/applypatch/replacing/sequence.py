"""Cutting a list of replacements into rounds."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from ..placing import Miss
from ..placing.source import Source
from ..values.edits import Edit
from ..values.patch import Replacement
from ..values.remedies import Remedy
from .lines import end_of
from .literal import literally, sought
from .outcome import Failure, Made, Outcome
from .pending import Pending

_MOST_RETRIED = 8  # by then the call is refused, and no more failures are explained
_DISAGREE = Miss(
    "ambiguous",
    "this edit fits otherwise in the file as it was than after the edits before it",
    remedy=Remedy("join_edits"),
)


class Sequel:
    def __init__(self, original: Source, replacements: list[Replacement], strict: bool) -> None:
        self._original, self._replacements, self._strict = original, replacements, strict
        self._ahead = len(replacements)  # how many to search for at once
        self._failures = 0
        self._has_lines = any(replacement.line for replacement in replacements)
        self._at_first: dict[str, list[int]] = {}

    def next_round(
        self, source: Source, first: int
    ) -> tuple[Sequence[Replacement], list[Outcome], list[Edit]]:
        """The replacements from `first` that can be read against `source`, and what they do."""
        batch = self._replacements[first : first + self._ahead]
        pending = Pending(source.text, batch)
        found = pending.finder.search(source.text)
        if source is self._original:
            self._at_first |= found
        loose: dict[int, Outcome] = {}
        outcomes: list[Outcome] = []
        is_changed = False
        for n, replacement in enumerate(batch):
            if is_changed and pending.has_written(replacement):
                break
            outcome = literally(source, replacement, found.get(sought(replacement)[0], ()))
            if outcome is None:
                if is_changed and pending.has_written_like(replacement):
                    break
                loose = loose or self._loosely(source, batch, found)
                outcome = loose[n]
            is_in_doubt = replacement.style == "unordered" and source is not self._original
            if is_in_doubt and isinstance(outcome, Made):
                agrees = self._agrees(replacement, replacement.old in found)
                outcome = outcome if agrees else Failure(_DISAGREE)
            if is_changed and self._must_wait(source, pending, replacement, outcome):
                break
            outcomes.append(outcome)
            if isinstance(outcome, Failure):
                self._failures += 1
                continue
            pending.add(outcome, is_last=n == len(batch) - 1)
            is_changed = is_changed or bool(outcome.edits)
            if _moves_the_end(source, outcome):
                break
        self._ahead = 2 * len(outcomes)
        if self._has_lines:
            self._renumber(source, pending.edits, first + len(outcomes))
        return batch[: len(outcomes)], outcomes, pending.edits

    def _must_wait(
        self, source: Source, pending: Pending, replacement: Replacement, outcome: Outcome
    ) -> bool:
        """A failure is read again in the next round, since an earlier edit may have cured it."""
        if isinstance(outcome, Failure):
            return self._failures < _MOST_RETRIED
        return _moves_the_end(source, outcome) or not replacement.old or pending.touches(outcome)

    def _loosely(
        self, source: Source, batch: Sequence[Replacement], found: dict[str, list[int]]
    ) -> dict[int, Outcome]:
        from .loose import loosely

        literal = (literally(source, one, found.get(sought(one)[0], ())) for one in batch)
        numbers = [n for n, outcome in enumerate(literal) if outcome is None]
        outcomes = loosely(source, [batch[n] for n in numbers], self._strict)
        return dict(zip(numbers, outcomes, strict=True))

    def _agrees(self, replacement: Replacement, stands: bool) -> bool:
        """Whether the original offers no other place than the one it now has."""
        places = len(self._at_first.get(replacement.old, ()))
        if replacement.times != 1 or not replacement.old:
            return True
        if places or not stands:
            return places == stands
        from .loose import loosely

        return isinstance(loosely(self._original, [replacement], self._strict)[0], Failure)

    def _renumber(self, source: Source, edits: list[Edit], first: int) -> None:
        """A stated line is one of the original's, so it moves as the edits above it move it."""
        text = source.text
        ends = [source.number(edit.end) for edit in edits]
        growth = (new.count("\n") - text.count("\n", start, end) for start, end, new in edits)
        shifts = list(accumulate(growth, initial=0))
        for n in range(first, len(self._replacements)) if any(shifts) else ():
            if line := self._replacements[n].line:
                line += shifts[bisect_right(ends, line)]
                self._replacements[n] = self._replacements[n]._replace(line=line)


def _moves_the_end(source: Source, made: Made) -> bool:
    """Whether the line that lacks an LF may now be another. Such an edit has a round to itself."""
    return made.final_newline is not None or any(edit.end > end_of(source) for edit in made.edits)

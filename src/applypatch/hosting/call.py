"""One tool call, from the questions that it raises for a person to its outcome.

Hosts ask in different ways: a callback, a paused run, a second request. So a call never asks.
It hands out each question, is told of a yes, and writes nothing until `finish`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..report import Result
from ..report.terminal import readable
from ..run import Progress
from ..values.errors import PatchError, refusal
from ..values.options import Options, settled
from ..values.text import note_line, printable

Outcome = Result | PatchError


class Question(NamedTuple):
    """May these paths be used, or may this plan be written? `str()` puts it to a person."""

    outside: tuple[str, ...] = ()
    plan: Result | None = None

    def __str__(self) -> str:
        return self.text()

    def text(self, colour: bool = False) -> str:
        if self.plan is None:
            paths = (f"  {printable(path)}" for path in self.outside)
            return "\n".join(["Outside the workspace:", *paths, "Allow these paths?"])
        notes = (note_line(note) for note in self.plan.notes)
        return "\n".join([readable(self.plan, colour), *notes, "Apply this patch?"])


Ask = Callable[[Question], bool]


class Call:
    """`work` is `apply` or `undo`, with its subject and root given. Every step may block."""

    def __init__(
        self,
        work: Callable[..., Result],
        options: Options,
        *,
        review: bool = False,
        dry_run: bool = False,
    ) -> None:
        self._work, self._dry_run = work, dry_run
        self._options: dict[str, Any] = dict(settled(options))
        self._review = review and not dry_run
        self._reviewed: Result | None = None
        self._unapproved = "this patch needs a review, and there is nobody to ask"

    def question(self) -> Question | None:
        """What to ask next. Paths come first, since no file outside is read without a yes."""
        if self._reviewed:
            return None
        # If there is no plan to show now and `finish` finds one, nobody has seen it.
        self._unapproved = "a file changed before the review: send the patch again"
        try:
            plan = self._work(dry_run=True, **self._options)
        except PatchError as error:
            outside = tuple(path for path in error.outside if path not in self._options["allow"])
            return Question(outside) if outside else None
        return Question(plan=plan) if self._review and plan.files else None

    def answer(self, question: Question, yes: bool) -> None:
        """After a no, there is nothing more to ask."""
        if yes:
            self._options["allow"] += question.outside
            self._reviewed = question.plan
        else:
            self._unapproved = "the patch was rejected in review"

    def finish(self, progress: Progress | None = None) -> Outcome:
        """Run for real, even towards a known refusal: only a real run offers a resume."""
        try:
            return self._work(
                dry_run=self._dry_run,
                approve=self._refuse if self._review and not self._reviewed else None,
                reviewed=self._reviewed,
                progress=progress,
                **self._options,
            )
        except PatchError as error:
            return error

    def run(self, ask: Ask | None, progress: Progress | None = None) -> Outcome:
        """All the steps, for a host that can wait for each answer."""
        while ask and (question := self.question()):
            self.answer(question, yes := ask(question))
            if not yes:
                break
        return self.finish(progress)

    def _refuse(self, plan: Result) -> bool:
        raise refusal("rejected", self._unapproved)

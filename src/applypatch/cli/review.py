"""`--review`: asking on the terminal itself, since stdin may be carrying the patch."""

from collections.abc import Callable
from typing import Unpack

from .. import system
from ..hosting import Call, Question
from ..report import Result
from ..report.terminal import wants_colour
from ..values.errors import PatchError, refusal
from ..values.options import Options


def with_review(
    work: Callable[..., Result], dry_run: bool = False, **options: Unpack[Options]
) -> Result:
    outcome = Call(work, options, review=True, dry_run=dry_run).run(_ask)
    if isinstance(outcome, PatchError):
        raise outcome
    return outcome


def _ask(question: Question) -> bool:
    try:
        with (
            open(system.TERMINAL[0], errors="replace") as keyboard,
            open(system.TERMINAL[1], "w", errors="backslashreplace") as screen,
        ):
            print(question.text(wants_colour()), "[y/N] ", end="", file=screen, flush=True)
            return keyboard.readline().strip().lower() in ("y", "yes")
    except OSError:
        message = "--review needs a terminal to ask on, and there is none"
        raise refusal("rejected", message) from None

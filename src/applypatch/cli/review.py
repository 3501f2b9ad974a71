"""`--review`: asking on the terminal itself, since stdin may be carrying the patch."""

from collections.abc import Callable
from typing import Any

from .. import system
from ..errors import PatchError, refusal
from ..report import Result
from ..report.terminal import coloured
from ..text import printable


def with_review(work: Callable[..., Result], options: dict[str, Any]) -> Result:
    def approve(plan: Result) -> bool:
        notes = "".join(f"note: {printable(note, 400)}\n" for note in plan.notes)
        return _ask(f"{coloured(plan)}\n{notes}Apply this patch?")

    while True:
        try:
            return work(approve=approve, **options)
        except PatchError as error:
            # A file outside the workspace is not even read until a person has said yes.
            paths = "".join(f"  {printable(path)}\n" for path in error.outside)
            if not paths or not _ask(f"Outside the workspace:\n{paths}Allow these paths?"):
                raise
            options = options | {"allow": [*options.get("allow", ()), *error.outside]}


def _ask(question: str) -> bool:
    try:
        with (
            open(system.TERMINAL[0], errors="replace") as keyboard,
            open(system.TERMINAL[1], "w", errors="backslashreplace") as screen,
        ):
            print(question, "[y/N] ", end="", file=screen, flush=True)
            return keyboard.readline().strip().lower() in ("y", "yes")
    except OSError:
        raise refusal(
            "rejected", "--review needs a terminal to ask on, and there is none"
        ) from None

"""One call of the tool, with the questions that it puts to the person."""

import os
from collections.abc import Sequence

from .. import pipeline
from ..report import Result
from ..tool import patch_from
from ..values.errors import PatchError
from ..values.patch import Count, Patch
from . import interruption, view
from .paths import localised
from .settings import Settings
from .wire import Wire

_OUTSIDE = "Let this patch change files outside the workspace?"
_AT_HOME = "pi is running in or above your home folder. Let this patch work there?"
_DECLINED = "The user said no. Do not make this change another way; ask what they want."
_UNATTENDED = "This needs a person's approval, and pi is running with no one to ask."


class Call:
    """Runs in pi's folder, which must be the current one."""

    def __init__(self, wire: Wire, settings: Settings, attended: bool) -> None:
        self._wire, self._settings, self._attended = wire, settings, attended
        self._root: str | None = None
        self._allowed: list[str] = []
        self._denial: str | None = None
        self._written: list[Count] = []

    def run(self, text: str) -> view.Reply:
        try:
            text = patch_from(text) if text.startswith("{") else text
            patch = localised(pipeline.read_patch(text, {"strict": self._settings.strict}))
            return view.applied(self._with_consent(patch))
        except PatchError as error:
            return view.refused(error, self._denial)

    def _with_consent(self, patch: Patch) -> Result:
        while True:
            try:
                return self._apply(patch)
            except PatchError as error:
                if not self._widen(error):
                    raise

    def _apply(self, patch: Patch) -> Result:
        return pipeline.apply(
            patch,
            self._root,
            approve=self._approve,
            progress=self._progress,
            allow=self._allowed,
            strict=self._settings.strict,
        )

    def _widen(self, error: PatchError) -> bool:
        """Ask for what the gate refused. Nothing of it has been read."""
        outside = [path for path in error.outside if path not in self._allowed]
        if error.problems[0].code == "no_workspace" and self._root is None:
            if self._allow(_AT_HOME, error.paths):
                self._root = os.getcwd()
                return True
        elif outside and self._allow(_OUTSIDE, outside):
            self._allowed += outside
            return True
        return False

    def _allow(self, title: str, paths: Sequence[str]) -> bool:
        """Every path is seen before it is allowed, however many dialogs that takes."""
        return all(self._confirm(title, page) for page in view.pages(paths))

    def _approve(self, plan: Result) -> bool:
        if self._settings.review and not self._confirm("Apply this patch?", *view.review(plan)):
            return False
        return self._wire.ask("remember", interruption.intent(plan, self._root))

    def _confirm(self, title: str, message: str, shown: list[view.Block] | None = None) -> bool:
        if not self._attended:
            self._denial = _UNATTENDED
        elif not self._denial:
            question = {"title": title, "message": message, "shown": shown}
            self._denial = None if self._wire.ask("confirm", question) else _DECLINED
        return not self._denial

    def _progress(self, count: Count, done: int, total: int) -> None:
        self._written.append(count)
        self._wire.tell("progress", view.progress(self._written, total))

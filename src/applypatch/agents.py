"""For the OpenAI Agents SDK: a grammar tool, and an editor for the SDK's built-in tool.

The SDK asks one yes or no for a call, and `review` spends it on the diff. So a path outside the
workspace is open only if `allow` names it.
"""

import asyncio
from collections.abc import Mapping
from typing import Any, Unpack
from uuid import uuid4

from agents import CustomTool, RunContextWrapper, ToolApprovalItem
from agents.editor import ApplyPatchOperation, ApplyPatchResult
from agents.tool import CustomToolOnApprovalFunction
from agents.tool_context import ToolContext

from .hosting import Outcome, Waiting
from .hosting.builtin import read_operation
from .openai.items import field
from .pipeline import Call, Question
from .tool import DESCRIPTION, NAME, definition
from .values.errors import PatchError, refusal
from .values.options import Options, settled
from .workspaces.protocol import Root

__all__ = ["Editor", "PatchTool", "apply_patch_tool"]

_UNSEEN = "the diff that was approved is not known to this process: send the patch again"


def apply_patch_tool(
    root: Root = None,
    *,
    review: bool = False,
    on_approval: CustomToolOnApprovalFunction | None = None,
    **options: Unpack[Options],
) -> "PatchTool":
    """The freeform tool. With `review`, a patch that fits pauses the run or asks `on_approval`."""
    return PatchTool(_Calls(root, review, options), on_approval)


class PatchTool(CustomTool):
    """What `apply_patch_tool` makes: it takes a whole patch, so it is atomic across files."""

    def __init__(self, calls: "_Calls", on_approval: CustomToolOnApprovalFunction | None) -> None:
        self._calls = calls
        grammar = definition("custom")["format"]
        super().__init__(
            NAME, DESCRIPTION, self._invoke, grammar, self._needs_approval, on_approval
        )

    async def question(self, item: ToolApprovalItem) -> Question | None:
        """What to show for an interruption; None if the patch has nothing left to approve."""
        call = item.raw_item
        return await self._calls.question(field(call, "call_id"), field(call, "input"))

    async def _needs_approval(self, _: RunContextWrapper[Any], patch: str, call_id: str) -> bool:
        return await self._calls.question(call_id, patch) is not None

    async def _invoke(self, context: ToolContext[Any], patch: str) -> str:
        return str(await self._calls.run(context, context.tool_call_id, patch))


class Editor:
    """For `ApplyPatchTool(editor)`. The model sends one file a call, so each commits alone.

    With `review`, also give the tool `needs_approval=editor.needs_approval`.
    """

    def __init__(
        self, root: Root = None, *, review: bool = False, **options: Unpack[Options]
    ) -> None:
        self._calls = _Calls(root, review, options)

    async def create_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        return await self._run(operation)

    async def update_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        return await self._run(operation)

    async def delete_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        return await self._run(operation)

    async def needs_approval(
        self, _: RunContextWrapper[Any], operation: ApplyPatchOperation, call_id: str
    ) -> bool:
        return await self._calls.question(call_id, _facts(operation)) is not None

    async def question(self, item: ToolApprovalItem) -> Question | None:
        """What to show for an interruption; None if the patch has nothing left to approve."""
        call = item.raw_item
        return await self._calls.question(field(call, "call_id"), _facts(field(call, "operation")))

    async def _run(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        context, call_id = operation.ctx_wrapper, operation.call_id or ""
        outcome = await self._calls.run(context, call_id, _facts(operation))
        failed = isinstance(outcome, PatchError)
        return ApplyPatchResult("failed" if failed else "completed", str(outcome))


def _facts(operation: object) -> Mapping[str, Any]:
    return {name: field(operation, name) for name in ("type", "path", "diff", "move_to")}


class _Calls:
    """Ties the SDK's approval of a call to the plan that a person was shown."""

    def __init__(self, root: Root, review: bool, options: Options) -> None:
        self._root, self._review, self._options = root, review, settled(options)
        self._waiting = Waiting()

    async def question(self, call_id: str, subject: str | Mapping[str, Any]) -> Question | None:
        if not self._review:
            return None
        # The SDK checks again each time a run resumes, and must not swap the plan in doing so.
        if held := self._waiting.get((call_id, repr(subject))):
            return held[1]
        try:
            call = self._call(subject, review=True)
            question = await asyncio.to_thread(call.step)
        except PatchError:
            return None
        if not isinstance(question, Question):
            return None
        self._waiting[call_id, repr(subject)] = call, question
        return question

    async def run(
        self, context: RunContextWrapper[Any] | None, call_id: str, subject: str | Mapping[str, Any]
    ) -> Outcome:
        held = self._waiting.pop((call_id, repr(subject)), None)
        try:
            if not (self._review and context and context.is_tool_approved(NAME, call_id)):
                call = self._call(subject, self._review)
            elif held:
                call, question = held
                call.answer(question, yes=True)
            elif context.is_tool_approved(NAME, uuid4().hex):  # any call is: `always_approve`
                call = self._call(subject, review=False)
            else:
                return refusal("rejected", _UNSEEN)
            return await asyncio.to_thread(call.run)
        except PatchError as error:
            return error

    def _call(self, subject: str | Mapping[str, Any], review: bool) -> Call:
        patch = subject if isinstance(subject, str) else read_operation(subject, self._options)
        return Call(patch, self._root, self._options, review=review)

"""The editor as the SDK's tool runners take it."""

from collections.abc import Mapping
from typing import Any, Unpack

from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, BetaBuiltinFunctionTool, ToolError
from anthropic.types.beta import BetaToolTextEditor20250728Param
from anyio import to_thread

from ..hosting import threads
from ..pipeline import Ask
from ..values.errors import PatchError
from ..values.options import Options
from ..workspaces.protocol import Root
from .editor import Editor, worded

_LONGEST_VIEW = 50_000  # characters


class _Tool:
    def __init__(
        self, root: Root, review: bool, asks: bool, max_characters: int | None, options: Options
    ) -> None:
        if max_characters is not None and max_characters < 1:
            raise ValueError("max_characters must be 1 or more")
        self._editor = Editor(root, options, review, asks, max_characters or _LONGEST_VIEW)
        self._max_characters = max_characters

    def to_dict(self) -> BetaToolTextEditor20250728Param:
        """The entry for a request's `tools`."""
        entry: BetaToolTextEditor20250728Param = {
            "type": "text_editor_20250728",
            "name": "str_replace_based_edit_tool",
        }
        if self._max_characters:
            entry["max_characters"] = self._max_characters
        return entry


class TextEditor(_Tool, BetaBuiltinFunctionTool):
    """One for each conversation, since it remembers what the model has seen.

    `ask` is given each question for a person: about paths outside the workspace and, with
    `review`, about each diff. Without it the answer is no. `max_characters` bounds a view.
    """

    def __init__(
        self,
        root: Root = None,
        *,
        review: bool = False,
        ask: Ask | None = None,
        max_characters: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(root, review, bool(ask), max_characters, options)
        self._ask = ask

    def call(self, input: object) -> str:
        """Run one command. A refusal is raised as the SDK's `ToolError`."""
        try:
            work = self._editor.begin(input)
            return (
                work if isinstance(work, str) else self._editor.finish(input, work.run(self._ask))
            )
        except PatchError as error:
            raise ToolError(worded(error)) from error

    def answer(self, block: object) -> dict[str, Any]:
        """The `tool_result` for a `tool_use` block, for a refusal too."""
        try:
            return _result(block, self.call(_field(block, "input")))
        except ToolError as error:
            return _result(block, str(error), is_error=True)


class AsyncTextEditor(_Tool, BetaAsyncBuiltinFunctionTool):
    """`TextEditor` for the async client. Files are read and written in a thread."""

    def __init__(
        self,
        root: Root = None,
        *,
        review: bool = False,
        ask: threads.AsyncAsk | None = None,
        max_characters: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(root, review, bool(ask), max_characters, options)
        self._ask = ask

    async def call(self, input: object) -> str:
        try:
            work = await to_thread.run_sync(self._editor.begin, input)
            if isinstance(work, str):
                return work
            result = await threads.run(work, self._ask)
            return await to_thread.run_sync(self._editor.finish, input, result)
        except PatchError as error:
            raise ToolError(worded(error)) from error

    async def answer(self, block: object) -> dict[str, Any]:
        try:
            return _result(block, await self.call(_field(block, "input")))
        except ToolError as error:
            return _result(block, str(error), is_error=True)


def _field(block: object, name: str) -> object:
    return block[name] if isinstance(block, Mapping) else getattr(block, name)


def _result(block: object, text: str, is_error: bool = False) -> dict[str, Any]:
    id = _field(block, "id")
    return {"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}

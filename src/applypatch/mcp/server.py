"""Serving the tools.

This is the SDK's low-level server, so that the schema, the arguments and the messages are the
ones that every other host has.
"""

import secrets
from typing import Any, Unpack

import anyio
from anyio import from_thread, to_thread
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp.types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    InputRequiredResult,
    ListToolsResult,
)

from .. import __version__
from ..hosting import Waiting
from ..pipeline import Call, Question, Undo
from ..tool import INSTRUCTIONS, patch_from
from ..values.errors import PatchError, refusal
from ..values.options import Options, settled
from ..values.patch import Count
from ..workspaces.protocol import Root
from . import elicitation
from .tools import APPLY, UNDO, result_of

_APPROVAL = "approval"


def serve(root: Root = None, review: bool = False, **options: Unpack[Options]) -> None:
    """Serve on stdin and stdout until the client leaves."""
    server = make_server(root, review, **options)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def make_server(root: Root = None, review: bool = False, **options: Unpack[Options]) -> Server[Any]:
    tools = _Tools(root, review, options)
    return Server(
        "applypatch",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
    )


class _Tools:
    def __init__(self, root: Root, review: bool, options: Options) -> None:
        self._root, self._review, self._options = root, review, settled(options)
        self._waiting = Waiting()

    async def list(self, context: ServerRequestContext, params: object) -> ListToolsResult:
        return ListToolsResult(tools=[APPLY, UNDO])

    async def call(
        self, context: ServerRequestContext, params: CallToolRequestParams
    ) -> CallToolResult | InputRequiredResult:
        try:
            return await self._call(context, params)
        except PatchError as error:
            return result_of(error)

    async def _call(
        self, context: ServerRequestContext, params: CallToolRequestParams
    ) -> CallToolResult | InputRequiredResult:
        if held := self._waiting.pop(_key(params.request_state, params), None):
            call, asked = held
            call.answer(asked, elicitation.is_yes((params.input_responses or {}).get(_APPROVAL)))
        else:
            call = await to_thread.run_sync(self._begin, params.name, params.arguments or {})

        def progress(count: Count, done: int, total: int) -> None:
            from_thread.run(context.session.report_progress, done, total, str(count))

        while isinstance(outcome := await to_thread.run_sync(call.step, progress), Question):
            if not elicitation.can_ask(context):
                call.answer(outcome, None)
            elif elicitation.asks_in_rounds(context):
                token = secrets.token_hex(16)
                self._waiting[_key(token, params)] = call, outcome
                requests = {_APPROVAL: elicitation.request_for(outcome)}
                return InputRequiredResult(input_requests={**requests}, request_state=token)
            else:
                call.answer(outcome, await elicitation.ask_now(context, outcome))
        return await to_thread.run_sync(result_of, outcome)

    def _begin(self, name: str, arguments: dict[str, Any]) -> Call:
        subject: str | Undo
        if name == APPLY.name:
            _check(arguments, input=object, patch=object, dry_run=bool)
            subject = patch_from(arguments)
        elif name == UNDO.name:
            _check(arguments, id=str, dry_run=bool)
            subject = Undo(arguments.get("id") or None)
        else:
            raise MCPError(INVALID_PARAMS, f"no tool is called {name}")
        dry_run, review = bool(arguments.get("dry_run")), self._review
        return Call(
            subject, self._root, self._options, dry_run=dry_run, review=review, asks_outside=True
        )


def _key(token: str | None, params: CallToolRequestParams) -> tuple[str | None, str, str]:
    """An answer counts only for the very call that raised the question."""
    return token, params.name, repr(sorted((params.arguments or {}).items()))


def _check(arguments: dict[str, Any], **types: type) -> None:
    """Nothing is passed over: a misspelt `dry_run` would write, and a misspelt `id` would undo."""
    for name, value in arguments.items():
        if name not in types:
            raise refusal("parse_error", f"the tool has no argument `{name}`")
        if value is not None and not isinstance(value, types[name]):
            raise refusal("parse_error", f"expected a {types[name].__name__} as `{name}`")

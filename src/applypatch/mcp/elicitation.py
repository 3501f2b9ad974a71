"""Putting a question to the client's user."""

from mcp.server import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult

from ..pipeline import Question

# From this version on a server sends no requests. It returns its question, and is called again.
_FIRST_WITH_ROUNDS = "2026-07-28"

# A field to tick, so that a client which accepts forms by itself has not said yes.
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Approve", "default": False}},
    "required": ["approve"],
}


def can_ask(context: ServerRequestContext) -> bool:
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)  # none means form


def asks_in_rounds(context: ServerRequestContext) -> bool:
    return context.protocol_version >= _FIRST_WITH_ROUNDS


def request_for(question: Question) -> ElicitRequest:
    form = ElicitRequestFormParams(message=str(question), requested_schema=_FORM)
    return ElicitRequest(params=form)


async def ask_now(context: ServerRequestContext, question: Question) -> bool:
    try:
        return is_yes(await context.session.elicit_form(str(question), _FORM, context.request_id))
    except MCPError:
        return False


def is_yes(reply: object) -> bool:
    if not isinstance(reply, ElicitResult) or reply.action != "accept":
        return False
    return (reply.content or {}).get("approve") is True

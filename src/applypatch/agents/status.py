"""Whether the model finished a call, which the SDK does not tell a tool.

The SDK runs a call whose status is still `in_progress`. The context and the operation that it
hands us hold no status, hooks belong to the run and not to a tool, and guardrails are for function
tools alone. But the SDK's function that awaits us has the call in a variable, so we look there.

That is no public interface. It finds nothing if the SDK changes, or if a wrapper runs us in a task
of its own. `Sent.read` then takes only a call that shows its own end.
"""

import inspect

from agents import ToolApprovalItem

from ..openai.items import field

UNKNOWN = "unknown"


def status_of(call_id: str) -> str | None:
    """None if the model's server gave the call no status."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__", "").startswith("agents."):
            for item in frame.f_locals.values():
                if (
                    isinstance(item, ToolApprovalItem)
                    and field(item.raw_item, "call_id") == call_id
                ):
                    status: str | None = field(item.raw_item, "status")
                    return status
    return UNKNOWN

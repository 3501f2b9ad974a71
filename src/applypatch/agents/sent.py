"""A call as the model sent it."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

from agents import ToolApprovalItem

from ..hosting.builtin import read_operation
from ..openai.items import check_whole, field
from ..pipeline import read_patch
from ..values.options import Options
from ..values.patch import Patch


class Sent(NamedTuple):
    id: str
    content: str | Mapping[str, Any]
    """A patch, or an operation of the built-in tool."""
    status: str | None

    @classmethod
    def of_item(cls, item: ToolApprovalItem) -> "Sent":
        call = item.raw_item
        content = field(call, "input") or field(call, "operation") or ""
        return cls(field(call, "call_id"), _plain(content), field(call, "status"))

    @classmethod
    def running(cls, id: str, content: object) -> "Sent":
        """The call that the SDK has just handed to one of our callbacks."""
        return cls(id, _plain(content), _status(id))

    @property
    def key(self) -> tuple[str, str]:
        """An approval counts only for the very call that was shown."""
        return self.id, repr(self.content)

    def read(self, options: Options) -> Patch:
        check_whole(self.status)
        if isinstance(self.content, str):
            return read_patch(self.content, options)
        return read_operation(self.content, options)


def _plain(content: object) -> str | Mapping[str, Any]:
    if isinstance(content, str):
        return content
    return {name: field(content, name) or None for name in ("type", "path", "diff", "move_to")}


def _status(id: str) -> str | None:
    """Whether the model finished the call.

    The SDK runs a call that is still `in_progress`, and tells no callback of it. The item is
    found only among the variables of the SDK's function that called us.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__", "").startswith("agents."):
            items = [v for v in frame.f_locals.values() if isinstance(v, ToolApprovalItem)]
            for call in (item.raw_item for item in items):
                if field(call, "call_id") == id:
                    status: str | None = field(call, "status")
                    return status
    return None

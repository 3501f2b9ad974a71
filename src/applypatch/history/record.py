"""What history keeps of a plan: the lines that changed, not the files around them."""

from typing import Any

from ..planning import Change, Plan
from ..values.edits import inverse, line_start, skip_lines
from ..values.files import Digest
from ..workspaces.protocol import Receipt

_MOST_SEARCHED = 8_000_000  # characters scanned in one file to see that its edits stand out
_WIDTHS = (1, 2, 4, 8)  # lines of context


def head(plan: Plan, undoes: str | None) -> dict[str, Any]:
    files = [[change.kind, change.path, *change.counts] for change in plan.changes]
    return {"files": files, "undoes": undoes}


def body(plan: Plan, receipt: Receipt, encoding: str | None) -> dict[str, Any]:
    return {
        "changes": [_change(change, receipt.digests.get(change.path)) for change in plan.changes],
        "made": receipt.made,
        "removed": receipt.removed,
        "encoding": encoding,
    }


def _change(change: Change, digest: Digest | None) -> dict[str, Any]:
    before, after = change.before, change.after
    digest = after and (digest or after.checksum())
    record: dict[str, Any] = {"kind": change.kind, "path": change.path, "digest": digest}
    if before and change.kind != "copy":
        record["from"] = change.old_path or change.path
        record["type"], record["codec"] = before.kind, before.codec
        if not after or after.mode != before.mode:
            record["mode"] = before.mode
        if not after:
            record["text"] = before.text
        else:
            back = inverse(before.text, change.edits)
            searched = len(after.text) * len(back) <= _MOST_SEARCHED
            record["after_codec"] = after.codec
            record["edits"] = [_edit(after.text, *edit, searched) for edit in back]
    return record


def _edit(text: str, start: int, end: int, old: str, searched: bool) -> dict[str, Any]:
    """One edit, with the least context that finds it again after the file has moved on.

    `unique` says what stood only once when it was written: the new `lines` themselves, the lines
    in their `context`, or `nothing`. A later look-alike must never be taken for them.
    """
    new = text[start:end]
    alone = searched and new.strip() and _is_once(text, new, start)
    unique = "lines" if alone else "context"
    for width in _WIDTHS if searched else _WIDTHS[-1:]:
        top, bottom = line_start(text, start, width), skip_lines(text, end, width)
        if alone or not searched or _is_once(text, text[top:bottom], top):
            break
    else:
        unique = "nothing"
    context = {"above": text[top:start], "below": text[end:bottom], "unique": unique}
    return {"at": start, "new": new, "old": old, **context}


def _is_once(text: str, part: str, at: int) -> bool:
    return text.find(part) == at and text.find(part, at + 1) < 0

"""Planning the reverse of a recorded patch, against the tree as it is now."""

from itertools import pairwise
from typing import Any

from ..planning import Draft, Plan
from ..planning.draft import Entry
from ..values.edits import Edit, splice
from ..values.errors import PatchError, refusal
from ..values.files import File
from ..values.text import occurrences
from ..workspaces.tree import GatedTree
from .store import LogEntry

Record = dict[str, Any]


def pick(log: list[LogEntry], name: str | None) -> str:
    """The id to undo. Repeated undos walk back through the patches, passing over undos."""
    for entry in log:
        if entry.id == name and entry.undone:
            raise refusal("undo", f"patch {name} is already undone")
        if entry.id == name or (name is None and not entry.undone and not entry.undoes):
            return entry.id
    if name is None:
        raise refusal("undo", "there is no patch to undo in this workspace")
    raise refusal("undo", f"no patch {name[:40]} is in this workspace's log")


def plan_undo(tree: GatedTree, body: Record) -> Plan:
    draft, problems = Draft(tree), []
    restored: list[tuple[int, str, Entry]] = []
    # Everything is lifted before anything is put back, since files may have swapped places.
    for n, change in enumerate(body["changes"]):
        try:
            if entry := _lift(draft, tree, change):
                restored.append((n, change["from"], entry))
        except PatchError as error:
            problems.append(error.about(change["path"], n))
    for n, path, entry in restored:
        try:
            key = draft.respell(_key(tree, path), path)
            if draft.make_room(key):
                raise refusal("exists", "another file has been put here since")
            draft.put(key, entry)
        except PatchError as error:
            problems.append(error.about(path, n))
    if problems:
        raise PatchError(*problems)
    draft.prune.update(body["made"])
    draft.revive.update(body["removed"])
    return draft.plan()


def _lift(draft: Draft, tree: GatedTree, change: Record) -> Entry | None:
    """Take the patch's result out of the draft, and return what stood there before."""
    if change["kind"] == "delete":
        return Entry(_as_before(File(change["text"]), change))
    key = _key(tree, change["path"])
    entry = draft.get(key)
    if entry is None:
        raise refusal("not_found", "the file has been moved or deleted since")
    untouched = list(entry.file.checksum()) == change["digest"]
    draft.remove(key)
    if "from" not in change:
        if not untouched:
            raise refusal("overlap", "the file has been edited since, and undoing would delete it")
        return None
    if entry.file.codec != change["after_codec"]:
        return _rewritten(entry.file, change, untouched)
    find = _as_recorded if untouched else _found_again
    edits = [find(entry.file.text, edit) for edit in change["edits"]]
    if any(edit.end > later.start for edit, later in pairwise(edits)):
        raise _overlap()
    entry = draft.edit(entry, edits)
    return entry._replace(file=_as_before(entry.file, change))


def _rewritten(file: File, change: Record, untouched: bool) -> Entry:
    """The file does not read now as the patch wrote it: it gained a NUL, or another encoding."""
    if not untouched:
        raise _overlap()
    text = b"".join(file.chunks()).decode(change["after_codec"], "surrogateescape")
    edits = [_as_recorded(text, edit) for edit in change["edits"]]
    return Entry(_as_before(file.with_text(splice(text, edits)), change))


def _key(tree: GatedTree, path: str) -> str:
    key = tree.locate(tree.bounds.path(path), literal=True)
    if key.lower() != path.lower():
        raise refusal("bad_path", "a folder on this path has become a link since")
    return key


def _as_before(file: File, change: Record) -> File:
    file = file._replace(kind=change["type"], codec=change["codec"])
    if (mode := change.get("mode")) is not None:
        return file._replace(mode=mode, executable=bool(mode & 0o100))
    return file


def _as_recorded(text: str, edit: Record) -> Edit:
    return Edit(edit["at"], edit["at"] + len(edit["new"]), edit["old"])


def _found_again(text: str, edit: Record) -> Edit:
    above, new, below = edit["above"], edit["new"], edit["below"]
    found = []
    if edit["unique"] != "nothing":
        found = [at + len(above) for at in _whole_lines(text, above + new + below)]
    if not found and edit["unique"] == "lines":  # one neighbour may have been edited
        found = [
            at
            for at in _whole_lines(text, new)
            if (above and text.endswith(above, 0, at))
            or (below and text.startswith(below, at + len(new)))
        ]
    if len(found) != 1:
        raise _overlap()
    return Edit(found[0], found[0] + len(new), edit["old"])


def _whole_lines(text: str, lines: str) -> list[int]:
    found = occurrences(text, lines, 0, len(text)) if lines else []
    ends = lines.endswith("\n")
    return [
        at
        for at in found
        if text[at - 1 : at] in ("", "\n") and (ends or at + len(lines) == len(text))
    ]


def _overlap() -> PatchError:
    return refusal("overlap", "the lines that the patch changed have been edited since")

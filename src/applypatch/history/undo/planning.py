"""Each file of a recorded patch, put back as it was."""

from collections.abc import Sequence

from ...planning import Draft, Plan
from ...planning.draft import Entry
from ...values.edits import Edit, splice
from ...values.errors import PatchError, refusal
from ...values.files import File
from ...values.liberties import Liberty
from ...workspaces.tree import GatedTree
from ..record import Edited, FileRecord, Record


def plan_undo(tree: GatedTree, record: Record) -> Plan:
    paths = {path: None for it in record.files for path in (it.path, it.old_path) if path}
    tree.read_ahead(list(map(tree.bounds.path, paths)))
    undoing, problems = _Undoing(tree), []
    lifted: list[tuple[int, str, Entry]] = []
    # Everything is lifted before anything is put back, since files may have swapped places.
    for n, file in enumerate(record.files):
        try:
            if (entry := undoing.lift(file)) and file.old_path:
                lifted.append((n, file.old_path, entry))
        except PatchError as error:
            problems.append(error.about(file.path, n))
    for n, path, entry in lifted:
        try:
            undoing.put_back(path, entry)
        except PatchError as error:
            problems.append(error.about(path, n))
    if problems:
        raise PatchError(*problems)
    return undoing.plan(record)


class _Undoing:
    def __init__(self, tree: GatedTree) -> None:
        self._tree, self._draft = tree, Draft(tree)
        self._is_loose: dict[str, bool] = {}  # by old path, for the files edited since

    def lift(self, record: FileRecord) -> Entry | None:
        """Take the patch's result out of the draft, and return what stood there before."""
        if record.digest is None:
            return record.before and Entry(record.before)
        key = self._key(record.path)
        entry = self._draft.get(key)
        if entry is None and not record.old_path:
            said = "left out, as the file that it made is no longer there"
            self._draft.liberties.append(Liberty("left_out", said, record.path))
            return None
        if entry is None:
            raise refusal("not_found", "the file has been moved or deleted since")
        is_untouched = entry.file.checksum() == record.digest
        self._draft.remove(key)
        before, edited = record.before, record.edited
        if not (before and edited):
            if is_untouched:
                return None
            raise refusal("overlap", "the file has been edited since, and undoing would delete it")
        if not is_untouched:
            edits = self._found_again(entry.file, record, edited)
        elif entry.file.codec == edited.codec:
            edits = edited.edits()
        else:  # it does not read as the patch wrote it: it gained a NUL, or another encoding
            text = b"".join(entry.file.chunks()).decode(edited.codec, "surrogateescape")
            file = entry.file.with_text(splice(text, edited.edits()))
            return Entry(_as_before(file, before))
        entry = self._draft.edit(entry, edits)
        return entry._replace(file=_as_before(entry.file, before))

    def put_back(self, path: str, entry: Entry) -> None:
        key = self._draft.respell(self._key(path), path)
        there = self._draft.make_room(key)
        if not there:
            self._draft.put(key, entry)
        elif (there.origin, there.file.kind, there.file.text) == (
            key,
            entry.file.kind,
            entry.file.text,
        ):
            self._draft.put(key, there)  # it has been put back by hand
        else:
            raise refusal("exists", "another file has been put here since")

    def plan(self, record: Record) -> Plan:
        """A file that would stop parsing earns a note or, if a place was a liberty, a refusal."""
        self._draft.prune.update(record.made)
        self._draft.revive.update(record.removed)
        plan = self._draft.plan()
        if self._is_loose:
            from ...planning.parsers import is_certain
            from ...planning.syntax import broken_files

            for problem in broken_files([c for c in plan.changes if c.path in self._is_loose], {}):
                said = f"with the edits made since, undoing breaks line {problem.file_lines[0]}"
                if self._is_loose.get(path := problem.path or "") and is_certain(path):
                    raise PatchError(problem._replace(message=said))
                plan.notes.append(f"{problem.place()}: {said}")
        return plan

    def _found_again(self, file: File, record: FileRecord, edited: Edited) -> Sequence[Edit]:
        from .finding import find_again  # it loads the placer
        from .guards import EDITED, stuck

        assert record.before and record.old_path
        if file.codec != edited.codec or (file.kind == "link") != (record.before.kind == "link"):
            raise stuck(EDITED)
        edits, liberties = find_again(file.text, edited, record.path)
        self._is_loose[record.old_path] = any(it.code != "left_out" for it in liberties)
        self._draft.liberties += liberties
        return edits

    def _key(self, path: str) -> str:
        key = self._tree.locate(self._tree.bounds.path(path), literal=True)
        if key.lower() != path.lower():
            raise refusal("bad_path", "a folder on this path has become a link since")
        return key


def _as_before(file: File, before: File) -> File:
    file = file._replace(kind=before.kind, codec=before.codec, owner=before.owner or file.owner)
    if before.mode is None:
        return file
    return file._replace(mode=before.mode, executable=before.executable)

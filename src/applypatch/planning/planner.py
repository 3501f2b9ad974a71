"""Running a patch's operations against a draft of the tree, collecting every problem."""

from collections.abc import Sequence
from itertools import groupby

from ..placing import Placement, place
from ..values.edits import Edit
from ..values.errors import PatchError, Problem, refusal
from ..values.files import File, parents
from ..values.patch import Operation
from ..values.remedies import Remedy, Voice
from ..values.text import BOM
from .content import check_encoding, check_quote, check_rewrite, check_text, saved_like
from .draft import Draft, Entry, Plan
from .names import Names
from .syntax import Trail, broken_by_liberties, broken_files
from .tree import Tree

_EXPLAINED = 8  # more recovery blocks than this would not fit in a message


class Planner:
    def __init__(
        self, tree: Tree, voice: Voice, *, overwrite: bool = False, strict: bool = False
    ) -> None:
        self._draft = Draft(tree)
        self._voice, self._overwrite, self._strict = voice, overwrite, strict
        self._problems: list[Problem] = []
        self._touched: set[str] = set()
        self._trails: dict[str, Trail] = {}
        self._listed_as: dict[str, str] = {}

    def plan(self, operations: Sequence[Operation]) -> Plan:
        """The changes, or a `PatchError` with every problem."""
        names = Names(operations, self._draft)
        for commit, group in groupby(enumerate(operations), lambda pair: pair[1].commit):
            numbered = list(group)
            taken = {} if commit is None else self._take_sources(numbered)
            for n, operation in numbered:
                try:
                    self._run(n, names.settle(operation), taken.get(n))
                except PatchError as error:
                    self._problems.append(error.about(operation.path, n))
        if self._problems:
            raise PatchError(*self._problems)
        plan = self._draft.plan()
        if broken := list(broken_by_liberties(plan.changes, self._trails)):
            raise PatchError(*broken)
        return plan

    def broken_files(self, plan: Plan) -> list[Problem]:
        """The files that parsed before `plan` and do not after."""
        return list(broken_files(plan.changes, self._trails))

    def _take_sources(self, commit: list[tuple[int, Operation]]) -> dict[int, tuple[str, Entry]]:
        """Git's moves, copies and deletions all read the tree as it was before their commit."""
        taken, written = {}, set()
        for n, operation in commit:
            if operation.kind in ("add", "update"):
                written.add(operation.path)
            elif operation.kind == "copy" or operation.path not in written:
                try:
                    key = self._draft.locate(operation.path, literal=True)
                    if entry := self._draft.get(key):
                        taken[n] = key, entry
                except PatchError:
                    continue  # it is reported in its turn
        for n, operation in commit:
            if n in taken and operation.kind != "copy":
                self._draft.remove(taken[n][0])
        return taken

    def _run(self, n: int, operation: Operation, taken: tuple[str, Entry] | None) -> None:
        draft, kind = self._draft, operation.kind
        key = taken[0] if taken else draft.locate(operation.path, operation.dialect == "git")
        to = key if operation.to is None else self._destination(operation, key)
        if self._strict:
            self._claim({to} if kind == "copy" else {key, to})
        if kind == "add":
            return self._add(key, operation, operation.text or "")
        entry = taken[1] if taken else draft.get(key)
        if entry is None:
            if _makes_file(operation):
                return self._add(key, operation, _only_content(operation))
            if operation.replacements and operation.replacements[0].is_whole_file:
                return self._start_file(n, key, operation)
            raise self._not_found(operation)
        if kind == "delete":
            check_quote(entry.file, operation)
        else:
            entry = self._update(n, key, entry, operation)
        if kind == "delete" or (kind == "move" and to != key):
            if not taken:
                draft.remove(key)
            if operation.dialect != "markers":  # as git and patch do
                draft.prune.update(parents(key))
        if to != key:
            self._check_vacant(to, operation)
            if key in self._trails:
                self._trails[to] = self._trails[key]
        if kind != "delete" and not (entry.file.kind == "link" and kind == "update"):
            draft.put(to, entry)
        return None

    def _destination(self, operation: Operation, key: str) -> str:
        assert operation.to
        try:
            to = self._draft.locate(operation.to, operation.dialect == "git")
        except PatchError as error:
            raise PatchError(error.about(operation.to)) from None
        return self._draft.respell(key, operation.to) if to == key else to

    def _claim(self, keys: set[str]) -> None:
        if keys & self._touched:
            raise refusal("strict", "strict mode allows one operation for each path")
        self._touched |= keys

    def _add(self, key: str, operation: Operation, text: str) -> None:
        codec = "utf-8" if text.startswith(BOM) else self._draft.tree.codec
        file = File(text, codec=codec, executable=bool(operation.executable))
        check_encoding(file.with_text(""), text, operation)
        there = self._check_vacant(key, operation)
        if there and there.file.kind == "link":
            key = self._draft.follow(key, there)
            there = self._draft.make_room(key)
        # The file that it replaces may have been deleted by an earlier section.
        if old := there.file if there else self._draft.original(key):
            check_rewrite(old.text, text)
            if self._voice.form == "editor":
                file = saved_like(old, text)
                check_encoding(file.with_text(""), text, operation)
            key = key if there else self._draft.respell(key, operation.path)
        self._trails.pop(key, None)
        self._draft.put(key, Entry(file))

    def _check_vacant(self, key: str, operation: Operation) -> Entry | None:
        there = self._draft.make_room(key)
        if there and not self._overwrite:
            path = operation.to or operation.path
            # Strict mode allows no second operation on the path.
            remedy = Remedy("update_instead" if self._strict else "delete_first", path)
            raise refusal("exists", "the file already exists", path=path, remedy=remedy)
        return there

    def _update(self, n: int, key: str, entry: Entry, operation: Operation) -> Entry:
        """The entry with its hunks and mode applied. For a link, its target is changed."""
        if entry.file.kind == "link":
            if operation.hunks or operation.replacements or operation.executable is not None:
                key = self._draft.follow(key, entry)
                target = self._draft.get(key)
                if target is None or target.file.kind == "link":
                    raise refusal("not_found", "this is a link to a file that does not exist")
                self._draft.put(key, self._update(n, key, target, operation))
            return entry
        if operation.hunks:
            entry = self._draft.edit(entry, self._place(n, key, entry.file, operation))
        if operation.replacements:
            self._check_one_name(key, operation.path)
            entry = self._replace(n, key, entry, operation)
        if operation.executable is not None:
            entry = entry._replace(file=_with_executable(entry.file, operation.executable))
        return entry

    def _place(self, n: int, key: str, file: File, operation: Operation) -> list[Edit]:
        check_text(file)
        placement = place(file.text, operation.hunks, key, operation.dialect, self._strict)
        self._record(n, key, operation.path, placement)
        check_encoding(file, "".join([edit.new for edit in placement.edits]), operation)
        return placement.edits

    def _replace(
        self, n: int, key: str, entry: Entry, operation: Operation, done: int = 0
    ) -> Entry:
        from .replacements import Account, rounds

        check_text(file := entry.file)
        trail = self._trails.get(key) or self._trails.setdefault(key, Trail())
        for round in rounds(file.text, operation.replacements, key, self._strict, done):
            account = Account(n, operation.path, round)
            if account.failures:
                self._problems += account.problems(self._voice, _EXPLAINED - len(self._problems))
            self._draft.liberties += account.liberties
            self._draft.notes += account.notes
            trail.follow(account.step)
            check_encoding(file, "".join([edit.new for edit in round.edits]), operation)
            entry = self._draft.edit(entry, round.edits)
        return entry

    def _check_one_name(self, key: str, path: str) -> None:
        """Replacements are grouped by the name that they give, so two names lose their order."""
        if (other := self._listed_as.setdefault(key, path)) != path:
            raise refusal("bad_path", f"this file is also named {other}: give it one name")

    def _start_file(self, n: int, key: str, operation: Operation) -> None:
        """The first replacement writes the file, and any others edit it."""
        self._check_one_name(key, operation.path)
        self._add(key, operation, operation.replacements[0].new)
        entry = self._draft.get(key)
        assert entry
        self._draft.put(key, self._replace(n, key, entry, operation, done=1))

    def _record(self, n: int, key: str, path: str, placement: Placement) -> None:
        """Take in what operation `n` made of the file at `key`: its liberties and its misses."""
        if placement.misses:
            from .misses import problems_of

            explained = max(_EXPLAINED - len(self._problems), 0)
            problems = problems_of(placement, self._voice, self._strict, explained)
            self._problems += [problem._replace(op=n, path=path) for problem in problems]
        self._draft.liberties += [taken._replace(path=path) for taken in placement.liberties]
        if key not in self._trails:
            self._trails[key] = Trail()
        self._trails[key].add(n, placement)

    def _not_found(self, operation: Operation) -> PatchError:
        from .suggest import similar_paths

        explained = len(self._problems) < _EXPLAINED
        similar = similar_paths(operation.path, self._draft.tree.visible()) if explained else []
        if similar:
            return refusal("not_found", f"no such file; did you mean {' or '.join(similar)}?")
        remedy = Remedy("create") if operation.kind == "update" else None
        return refusal("not_found", "no such file", remedy=remedy)


def _makes_file(operation: Operation) -> bool:
    """`@@ -0,0 +1,N @@` with no other word that the file is new."""
    hunks = operation.hunks
    whole = len(hunks) == 1 and hunks[0].line == 1 and not hunks[0].quoted
    return whole and operation.kind == "update" and operation.dialect == "unified"


def _only_content(operation: Operation) -> str:
    (hunk,) = operation.hunks
    return "\n".join(hunk.result) + ("" if hunk.final_newline is False else "\n")


def _with_executable(file: File, executable: bool) -> File:
    mode = file.mode
    if mode is not None and executable != file.executable:
        mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
    return file._replace(mode=mode, executable=executable)

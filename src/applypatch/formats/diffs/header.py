"""The header of one file's unified diff: which file, and what happens to it."""

import re

from ...values.patch import Kind, Operation
from ..cursor import STOP, Cursor
from ..ranges import counted_end, hunk_line
from . import names, notices

_SYMLINK, _SUBMODULE = "120000", "160000"
_FIELD = re.compile(
    r"(diff --git|---|\+\+\+|(?:rename|copy) (?:from|to)|(?:dis)?similarity index"
    r"|(?:old|new|new file|deleted file) mode|index(?= \S+\.\.)) (.*)",
    re.DOTALL,
)
# What stands above the fields, and says nothing that they do not.
_PREAMBLE = re.compile(r"Index: |={4,}\s*$|RCS file: |retrieving revision |diff -(?!-git |-c)")
_CHANGED_WORDS = re.compile(r"\[-[^\[]+-\]|\{\+[^{]+\+\}")
_LINES_SAMPLED = 100
_MOVES: tuple[tuple[str, Kind], ...] = (("rename", "move"), ("copy", "copy"))


def starts_diff(cursor: Cursor) -> bool:
    lines, at = cursor.lines, cursor.at
    line, following = lines[at], lines[at + 1]
    if line.startswith("--- "):
        return following.startswith("+++ ")
    if line.startswith(("Index: ", "diff -")) and _PREAMBLE.match(line):
        # Prose may begin like this too, but goes on as prose.
        return following == STOP or bool(_PREAMBLE.match(following) or _FIELD.match(following))
    return not line.startswith("+++ ") and _FIELD.match(line) is not None


class Header:
    """Takes the lines of a header, and turns them into an operation that has no hunks yet."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor, self.start = cursor, cursor.at
        self._fields: dict[str, str] = {}
        self._take_preamble()
        self._introduced = cursor.at > self.start
        self._by_svn = cursor.lines[self.start].startswith("Index: ")
        self._take_fields()
        fields = self._fields
        self.by_tool = self._introduced or "index" in fields or "\t" in fields.get("---", "")
        """Whether it has the lines or dates that a model seldom makes up."""
        notices.check(cursor)
        if not fields and self._by_svn:
            message = (
                "this file has no hunks, so its change is unknown: for a moved, copied or empty "
                "file, use svn diff --git --show-copies-as-adds"
            )
            raise cursor.refuse(message, "unsupported", self.start)
        if not fields or ("---" in fields) != ("+++" in fields):
            message = "the diff stops here, before this file's hunks"
            raise cursor.refuse(message, "truncated", cursor.at - 1)

    def _take_preamble(self) -> None:
        cursor, seen = self._cursor, set()
        while found := _PREAMBLE.match(cursor.lines[cursor.at]):
            if found[0] in seen and found[0] in ("Index: ", "diff -"):  # the next file's
                break
            seen.add(found[0])
            cursor.at += 1

    def _take_fields(self) -> None:
        cursor, fields = self._cursor, self._fields
        while "+++" not in fields and (found := _FIELD.match(cursor.lines[cursor.at])):
            name, value = found.groups()
            if name in fields or (name == "diff --git" and fields):
                break
            fields[name] = value.removesuffix("\r")
            cursor.at += 1
            if name == "diff --git":  # alone it says nothing, so the header goes on
                cursor.at = cursor.after_blanks(cursor.at)

    def has_rows(self) -> bool:
        """Whether a hunk follows. If so, the cursor is moved to it."""
        cursor = self._cursor
        at = cursor.after_blanks(cursor.at) if "+++" in self._fields else cursor.at
        line = cursor.lines[at]
        if not line.startswith(("@@", " ", "+", "-")) or line.rstrip() in ("--", "---"):
            return False
        if line.startswith("--- ") and cursor.lines[at + 1].startswith("+++ "):
            return False
        cursor.at = at
        return True

    def check_is_by_lines(self) -> None:
        """Refuse `git diff --word-diff`, whose lines have no marks, though some may seem to."""
        cursor, lines = self._cursor, self._cursor.lines
        numbers = hunk_line(lines[cursor.at])[0] if "index" in self._fields else None
        at = cursor.at + 1
        if numbers and counted_end(lines, at, numbers) is None:
            for line in lines[at : at + min(numbers.old + numbers.new, _LINES_SAMPLED)]:
                if _CHANGED_WORDS.search(line):
                    message = "a word diff cannot be applied: leave out --word-diff"
                    raise cursor.refuse(message, "unsupported")

    def check_needs_no_hunks(self, operation: Operation) -> None:
        fields = self._fields
        if operation.kind == "delete" and operation.dialect != "git":
            return  # a model may leave out the lines of a file that it deletes
        if "new file mode" in fields or "deleted file mode" in fields:
            # Only the empty file's hashes, in SHA-1 and SHA-256, come with no hunks.
            index = fields.get("index", "e69de29")
            promised = "e69de29" not in index and "473a0f4" not in index
        else:
            promised = "index" in fields
        if promised or "+++" in fields:
            raise self._cursor.refuse(f"expected a hunk (@@) for {operation.path}", "truncated")

    def operation(self) -> Operation:
        cursor, fields = self._cursor, self._fields
        operation = self._move() or names.change(cursor, fields)
        mode = (fields.get("new mode") or fields.get("new file mode") or "").strip()
        modes = (mode, fields.get("index", "").strip().partition(" ")[2])
        if _SUBMODULE in (*modes, fields.get("deleted file mode")):
            message = f"{operation.path}: a submodule change cannot be applied"
            raise cursor.refuse(message, "unsupported")
        if _SYMLINK in modes:
            message = f"{operation.path}: a diff that makes a symlink cannot be applied"
            raise cursor.refuse(message, "unsupported")
        by_git = "diff --git" in fields
        measured = by_git and ("index" in fields or "similarity index" in fields)
        stamped = self._introduced and (by_git or "\t" in fields.get("+++", ""))
        return operation._replace(
            executable=mode[-3:-2] in ("1", "3", "5", "7") if mode else None,
            dialect="git" if measured or stamped else "unified",
            commit=cursor.commit if by_git else None,
            may_be_copy=self._by_svn and operation.kind == "update",
        )

    def _move(self) -> Operation | None:
        cursor = self._cursor
        for word, kind in _MOVES:
            source, target = self._fields.get(f"{word} from"), self._fields.get(f"{word} to")
            if source and target:
                if self._by_svn:
                    source = re.sub(r"@\d+$", "", source)  # the revision that was copied
                depth = max((cursor.strip or 1) - 1, 0)  # git writes these with no prefix
                path, to = (
                    names.cut(cursor, names.unquote(cursor, n), depth) for n in (source, target)
                )
                return Operation(kind, path, to)
            if source or target:
                raise cursor.refuse(f"expected both '{word} from' and '{word} to'", "truncated")
        return None

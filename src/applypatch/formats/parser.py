"""The one parser: line by line, for whole texts and for streams.

Each state is a method that reads one line:

    _prose      outside any section; in an envelope, between sections
    _message    a commit's description, where anything may stand
    _header     the header of a unified diff
    _body       hunks
    _new_file   the body of an Add File
    _holding    lines whose meaning depends on a line still to come
"""

from collections.abc import Callable

from ..values.errors import PatchError, refusal
from ..values.patch import Count, Kind, Operation, Patch
from ..values.text import BOM
from . import lines, wrappers
from .header import Header, announces
from .lines import BadLine, Marker
from .prose import NEXT_FILE, Prose
from .section import Section

State = Callable[[str], None]
_KINDS: dict[str, Kind] = {lines.ADD: "add", lines.UPDATE: "update", lines.DELETE: "delete"}
_LEADING = BOM + " \t\r\n"
_A_ROW = "a hunk line that starts with a space, '-' or '+'; @@; or " + lines.A_HEADER


def parse(text: str, *, strict: bool = False, strip: int | None = None) -> Patch:
    """Read a whole patch in any dialect, or raise `PatchError`."""
    parser = Parser(strict=strict, strip=strip)
    parser.feed(text)
    return parser.finish()


class Parser:
    """Takes a patch in pieces of any size. An error is kept until `finish`."""

    def __init__(self, *, strict: bool = False, strip: int | None = None) -> None:
        self._strict, self._strip = strict, strip
        self._state: State = self._prose
        self._pieces: list[str] = []  # the unfinished line, or all of what may be JSON
        self._maybe_json: bool | None = None
        self._number, self._line = 0, ""
        self._error: PatchError | None = None

        self._operations: list[Operation] = []
        self._counts: list[Count] = []
        self._resume: str | None = None
        self._section: Section | None = None
        self._diff: Header | None = None
        self._commit = 0
        self._in_mail = False

        self._enveloped = False
        self._crlf = False  # the file header ended in CRLF, so below it CR is transport
        self._around = Prose(strict)
        self._minus: str | None = None  # a `---` line that may start a header
        self._held: list[str] = []
        self._held_for: State | None = None
        self._replaying = False

    def feed(self, text: str) -> None:
        if self._maybe_json is None and (start := text.lstrip(_LEADING)[:1]):
            self._maybe_json = start in wrappers.JSON_STARTS and not self._strict
        self._pieces.append(text)
        if "\n" in text and self._maybe_json is False:
            *ended, rest = "".join(self._pieces).split("\n")
            self._pieces = [rest]
            self._guarded(self._read, ended)

    def counts(self) -> list[Count]:
        """Lines added and removed so far, for each section that has begun."""
        self._counts += map(Operation.lines_changed, self._operations[len(self._counts) :])
        return [*self._counts, self._section.count()] if self._section else list(self._counts)

    def finish(self) -> Patch:
        self._guarded(self._read_last, "".join(self._pieces).split("\n"))
        self._pieces = []
        self._state = _after_finish  # which also frees the parser with no garbage collection
        if self._error:
            raise self._error
        return Patch(tuple(self._operations), self._resume)

    def _guarded(self, read: Callable[[list[str]], None], batch: list[str]) -> None:
        if self._error:
            return
        try:
            read(batch)
        except UnicodeError:
            self._fail(BadLine("expected text that has no lone surrogates"))
        except BadLine as bad:
            self._fail(bad)

    def _fail(self, bad: BadLine) -> None:
        number, line = (bad.number, bad.line) if bad.number else (self._number, self._line)
        if number <= 1 and "\r" in line.rstrip():
            bad.message = "the patch's lines end in a lone CR; expected LF or CRLF"
        found = f" `{line.rstrip()[:160]}`" if line.strip() else ""
        message = f"line {max(number, 1)}{found}: {bad.message}"
        self._error = refusal(bad.code, message, op=len(self._operations), patch_line=number)

    def _read(self, batch: list[str]) -> None:
        if batch and not self._number:
            batch[0] = batch[0].lstrip(BOM)
        for line in batch:
            self._number += 1
            self._line = line
            self._state(line)

    def _read_last(self, batch: list[str]) -> None:
        while self._maybe_json and (inner := wrappers.from_json("\n".join(batch).lstrip(BOM))):
            batch, self._around.folder = inner[0].split("\n"), inner[1] or self._around.folder
            self._maybe_json = inner[0].lstrip().startswith(wrappers.JSON_STARTS)
        self._read(batch if batch[-1] else batch[:-1])
        while self._held:
            self._release(at_end=True)
        if self._around.awaits_diff:
            raise BadLine("the diff stops here, before this file's hunks", "truncated")
        if self._enveloped:
            message = "the patch stops here, with no *** End Patch: send all of it"
            raise BadLine(message, "truncated")
        if self._section:
            self._section.ends_mid_line = bool(batch[-1])
        self._close(may_be_cut=True)
        if not self._operations and not self._resume:
            raise BadLine(f"found no change; expected *** Begin Patch and then {lines.A_HEADER}")

    # States

    def _prose(self, line: str) -> None:
        minus, self._minus = self._minus, None
        if found := lines.marker(line):
            if line[0].isspace() and not (self._enveloped or self._replaying or self._strict):
                return self._hold(line, None)
            return self._marker(found, line)
        if minus and line.startswith("+++ "):
            return self._start_diff(minus, line)
        if line.startswith("diff --git "):
            return self._start_diff(line)
        if what := lines.unsupported(line):
            raise BadLine(f"{what} cannot be applied", "unsupported")
        if minus and (self._enveloped or self._around.ragged):
            raise BadLine("expected '+++ PATH' after the '---' line")
        if line.startswith("--- "):
            self._minus = line
        elif line.strip():
            self._skip(line)
        return None

    def _message(self, line: str) -> None:
        if line.startswith("***") and not self._in_mail:  # `git show` indents its messages
            self._prose(line)
        elif line.startswith(("diff --git ", "diff --c", "--- ")) or self._minus:
            if self._minus and not line.startswith(("+++ ", "diff --")):
                self._minus = None
                return
            self._prose(line)
        elif lines.starts_commit(line):
            self._skip(line)

    def _header(self, line: str) -> None:
        assert self._diff
        if self._diff.take(line.removesuffix("\r")) or (self._diff.is_whole and not line.strip()):
            return
        if what := lines.unsupported(line):
            raise BadLine(f"{self._diff.operation().path}: {what} cannot be applied", "unsupported")
        has_rows = line.startswith(("@@", " ", "+", "-")) and not line.startswith(("-- ", "--- "))
        self._end_header(has_rows)
        self._state(line)

    def _body(self, line: str) -> None:
        section = self._section
        assert section
        if self._crlf or line == "\r":
            line = line.removesuffix("\r") if self._crlf else " \r"
        mark = line[:1]
        if (mark == " " and "***" not in line) or mark == "-" or not mark:
            section.rows.append(line)
        elif mark == "+":
            section.rows.append(line)
            if line.startswith("+++ ") and section.starts_with_file_names:
                self._reread_as_header(section.take_file_names(numbered=False))
        elif mark == " ":
            self._padded(section, line)
        elif line.startswith("@@"):
            self._start_hunk(section, line)
        elif line.startswith("\\ "):
            section.rows.append(line)
        elif found := lines.marker(line):
            self._marker(found, self._line)
        elif line.startswith("diff --git "):
            self._start_diff(self._line)
        else:
            self._leave_body(section, line)

    def _new_file(self, line: str) -> None:
        section = self._section
        assert section
        if self._crlf or line == "\r":
            line = line.removesuffix("\r")
        if line[:1] in ("+", ""):
            section.rows.append(line)
        elif found := lines.marker(line):
            if line[0].isspace() and found.name != lines.END and section.has_unmarked_rows:
                raise BadLine("this could be a marker or content: put '+' before every line")
            self._marker(found, self._line)
        elif line.startswith(("--- /dev/null", "--- a/", "diff --git ", "@@")) and section.is_empty:
            self._state = self._body
            self._body(self._line)
        elif lines.looks_like_marker(line):
            raise BadLine(f"expected '+' before a line of the new file, or {lines.A_HEADER}")
        elif self._enveloped or line.startswith("\\ No newline"):
            section.rows.append(line)
        elif line.strip() == self._around.closer and (section.count().added or section.is_empty):
            self._close()
            self._prose(line)
        elif self._around.closer or section.count().added:
            raise BadLine("expected '+' before a line of the new file, or *** End Patch")
        else:
            section.rows.append(line)

    def _holding(self, line: str) -> None:
        self._held.append(line)
        if self._held_for and lines.is_end(line):
            self._release(at_end=False)

    # Looking ahead

    def _hold(self, line: str, state: State | None) -> None:
        """Wait: in a hunk (`state`) for a later End Patch, elsewhere for the whole envelope."""
        self._held, self._held_for, self._state = [line], state, self._holding

    def _release(self, at_end: bool) -> None:
        held, state, self._held = self._held, self._held_for, []
        self._number -= len(held) - 1
        self._state = state or self._prose
        if not state:
            held = wrappers.dedented(held)
        self._line = held[0]
        if state and not at_end:
            assert self._section
            self._section.rows.append(held[0].removesuffix("\r") if self._crlf else held[0])
        else:
            self._replaying = True
            self._state(held[0])
            self._replaying = False
        self._read(held[1:])

    def _padded(self, section: Section, line: str) -> None:
        """A space-led line in a hunk is context, even if it reads like a marker."""
        found = lines.marker(line)
        ends = found and found.name == lines.END and self._enveloped and not self._strict
        if ends and not self._replaying:
            self._hold(self._line, self._body)
        elif found and (ends or (section.is_empty and section.operation.kind == "delete")):
            self._marker(found, self._line)
        else:
            section.rows.append(line)

    # Moving between states

    def _marker(self, found: Marker, line: str) -> None:
        name, value = found
        if self._strict and line.removesuffix("\r") != str(found):
            raise BadLine(f"expected exactly `{found}`", "strict")
        if name[-1] == ":" and not value:
            raise BadLine(f"expected a value after *** {name}")
        section = self._section
        if name == lines.END_OF_FILE and section:
            if self._state == self._body:
                section.close_hunk(at_end=True)
        elif name == lines.MOVE_TO and section and section.may_move:
            section.operation = section.operation._replace(kind="move", to=value)
        elif name in (lines.END_OF_FILE, lines.MOVE_TO):
            raise BadLine("expected *** Update File: PATH above this line")
        elif name == lines.RESUME:
            if self._operations or section or self._resume:
                raise BadLine("expected *** Resume: once, straight after *** Begin Patch")
            self._resume = value
        elif name in (lines.BEGIN, lines.END):
            if name == lines.BEGIN and self._enveloped and (section or self._operations):
                raise BadLine("expected *** End Patch before another patch begins", "truncated")
            self._close()
            self._enveloped, self._around.ragged = name == lines.BEGIN, name == lines.END
        elif name != lines.ENVIRONMENT:
            self._start_section(found, line)

    def _start_section(self, found: Marker, line: str) -> None:
        self._close()
        self._around.awaits_diff = False
        if found.name == lines.MOVE:
            source, arrow, target = found.value.partition(" -> ")
            if not arrow or " -> " in target:
                raise BadLine("expected *** Move File: FROM -> TO")
            operation = Operation("move", source.strip(), target.strip())
        else:
            operation = Operation(_KINDS[found.name], found.value)
        self._section = Section(operation, self._number, line)
        self._crlf = line.endswith("\r")
        self._state = self._new_file if found.name == lines.ADD else self._body

    def _start_hunk(self, section: Section, line: str) -> None:
        numbers = lines.hunk_range(line)
        if section.rows and (names := section.take_file_names(numbered=numbers is not None)):
            self._reread_as_header(names)
            self._header(self._line)
        else:
            section.open_hunk(numbers, "" if numbers else lines.anchor(line))

    def _reread_as_header(self, names: list[str]) -> None:
        """Two lines that were read as rows have turned out to be a header."""
        crlf = self._crlf
        self._start_diff(*names)
        self._crlf |= crlf

    def _start_diff(self, *header: str) -> None:
        # A section that has only its `***` header stays open: the diff may be its body.
        section = self._section
        if not (section and section.is_empty and section.operation.dialect == "markers"):
            self._close()
        self._around.awaits_diff = False
        self._diff = Header(self._strip, self._commit)
        for line in header:
            self._diff.take(line.removesuffix("\r"))
        self._crlf = header[0].endswith("\r")
        self._state = self._header

    def _end_header(self, has_rows: bool) -> None:
        assert self._diff
        diff, self._diff = self._diff, None
        operation = diff.operation()
        # A model may leave out the lines of a file that it deletes.
        may_lack_rows = operation.kind == "delete" and operation.dialect != "git"
        if diff.promises_hunks and not (has_rows or may_lack_rows):
            raise BadLine(f"expected a hunk (@@) for {operation.path}", "truncated")
        if self._section and announces(self._section.operation, operation):
            operation = self._section.operation._replace(executable=operation.executable)
            self._section = None
        else:
            self._close()
        self._section = Section(operation, self._number - 1, "")
        self._state = self._body
        if not has_rows:
            self._close()

    def _leave_body(self, section: Section, line: str) -> None:
        """A line with no mark ends a section that has no envelope, if it cannot be a lost row."""
        next_file = line.startswith(NEXT_FILE)
        if self._enveloped and not next_file:
            raise BadLine(f"expected {_A_ROW}")
        set_off = not section.rows or not section.rows[-1]
        known = line.strip() == self._around.closer or next_file or line.startswith("```")
        self._close(may_be_cut=not next_file)
        self._around.ragged = not (known or section.added_up)
        if self._around.ragged and not (set_off or lines.unsupported(line)):
            raise BadLine(f"expected {_A_ROW}")
        self._prose(self._line)

    def _skip(self, line: str) -> None:
        if lines.starts_commit(line) and not self._enveloped:
            self._commit += 1
            self._in_mail = not line.startswith("commit")
            self._state, self._around.ragged = self._message, False
        elif line.rstrip().endswith("*** " + lines.BEGIN) and not self._strict:
            self._enveloped = True
        else:
            self._around.skip(line, self._enveloped, self._in_mail)

    def _close(self, may_be_cut: bool = False) -> None:
        if self._diff:
            self._end_header(has_rows=False)
        section, state, self._state = self._section, self._state, self._prose
        if section:
            new_file = state == self._new_file
            operation = section.close_new_file(self._strict) if new_file else section.close()
            if may_be_cut and section.looks_cut:
                message = "the hunk that ends here is shorter than its @@ line says: send all of it"
                raise BadLine(message, "truncated")
            self._operations.append(operation.under(self._around.folder))
            self._section = None


def _after_finish(line: str) -> None:
    raise ValueError("the parser has finished")

"""The shell commands round a patch, read for one thing: the folder at which its paths start.

sh, PowerShell and cmd are read alike. Nothing is run, and what is not understood is a doubt, which
refuses any patch that the script goes on to deliver.
"""

import posixpath
import re
from typing import NamedTuple

from ...values.patch import join
from ..cursor import Cursor
from .options import LONGEST_PATH, Effect, effect_of
from .words import commands, literal_path, opened_input

_CHANGES = {"cd", "chdir", "set-location", "sl"}
_PUSHES, _POPS = {"pushd", "push-location"}, {"popd", "pop-location"}
_CD_FLAGS = {"--", "-p", "-l", "/d", "-path", "-literalpath"}
_MENTIONS_MOVE = re.compile(r"(?i)\b(?:cd|chdir|pushd|popd|(?:set|push|pop)-location|cwd)\b")
_TOOL = re.compile(r"(?i)(?:.*[/\\])?(?:apply[-_]?patch|patch)(?:\.exe)?$")
_EDITS_FILES = re.compile(
    r"(?:git )?(?:rm|mv|cp|touch|chmod) |(?:sed|perl) (?:-\w+ )*-\w*i"
    r"|(?:Remove|Move|Copy|Rename)-Item "
)
_WRITES_FILE = re.compile(r"(?:echo|printf) [^>]*+>++ *+(?!&|/dev/)")

_NOT_RUN = "this command would not be run: put its change in the patch, or leave it out"
_NOT_UNDERSTOOD = "cannot tell which folder the patch is for: send it alone, with whole paths"


class Doubt(NamedTuple):
    at: int
    message: str = _NOT_UNDERSTOOD


class Input(NamedTuple):
    """A here-document or here-string that is still open."""

    at: int
    sections_before: int


class Delivery:
    """A patch's way to the tool. Its folder is settled by the command that takes the patch."""

    def __init__(self, folder: str, doubt: Doubt | None) -> None:
        self.folder, self.doubt = folder, doubt


class Script:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._folder = ""
        self._pushed: list[str] = []
        self._subshells: list[str] = []
        self._moved_at: int | None = None
        self._has_just_moved = False
        self._doubt: Doubt | None = None
        self._other_edit: Doubt | None = None
        self._current: Delivery | None = None
        self._waiting: list[Delivery] = []  # held in a variable or a file, for a later command
        self._inputs: list[Input] = []
        self._continued: list[str] = []

    def read(self, line: str) -> str | None:
        """Follow one line. If it opens a here-document or a here-string, return the closer."""
        if line.endswith((" \\", " `")):
            self._continued.append(line[:-1])
            return None
        line, self._continued = "".join([*self._continued, line]), []
        closer = opened_input(line)
        if closer:
            self._inputs.append(Input(self._cursor.at, len(self._cursor.operations)))
            self._current = Delivery("", None)
            self._waiting.append(self._current)
        elif not self._inputs:
            self._current = None
        if _WRITES_FILE.match(line):
            self._other_edit = self._other_edit or Doubt(self._cursor.at, _NOT_RUN)
        for words in commands(line):
            self._run(words)
        if closer and self._waiting:  # in case no known command takes it
            self._waiting[-1].folder, self._waiting[-1].doubt = self._folder, self._doubt
        return closer

    def end_input(self, rest_of_line: str) -> None:
        at, sections = self._inputs.pop()
        if sections == len(self._cursor.operations):  # it held a file's text, or a program
            self._other_edit = self._other_edit or Doubt(at, _NOT_RUN)
        self.read(rest_of_line)
        self._current = None

    def end_block(self) -> None:
        """A fence has closed. Whether a later block runs in the same shell is anyone's guess."""
        if self._moved_at is not None and self._folder:
            self._doubt = self._doubt or Doubt(self._moved_at)
        if not self._has_just_moved:  # a block that ends by moving does so for what follows it
            self._moved_at = None
        self._folder, self._current = "", None

    def delivery(self) -> Delivery | None:
        """What delivers a section that stands here."""
        if not self._current and self._moved_at is not None and (self._folder or self._doubt):
            return Delivery("", Doubt(self._moved_at))  # a command, or only advice?
        return self._current

    def folder_of(self, delivery: Delivery) -> str:
        if doubt := delivery.doubt or self._other_edit:
            raise self._cursor.refuse(doubt.message, at=doubt.at)
        return delivery.folder

    def _run(self, words: list[str]) -> None:
        name, text = words[0].lower(), " ".join(words)
        self._has_just_moved = name in _CHANGES or name in _PUSHES
        if name == "(":
            self._subshells.append(self._folder)
        elif name == ")":
            self._folder = self._subshells.pop() if self._subshells else self._folder
        elif name in _CHANGES or name in _PUSHES:
            self._pushed += [self._folder] if name in _PUSHES else []
            self._change_folder([word for word in words[1:] if word.lower() not in _CD_FLAGS])
        elif name in _POPS and self._pushed and len(words) == 1:
            self._folder = self._pushed.pop()
        elif _MENTIONS_MOVE.search(text):
            self._doubt = self._doubt or Doubt(self._cursor.at)
            if self._inputs and self._waiting:  # a program that holds the patch, as with `python -`
                self._waiting[-1].doubt = self._doubt
            self._hand_over(words)
        elif _EDITS_FILES.match(text):
            self._other_edit = self._other_edit or Doubt(self._cursor.at, _NOT_RUN)
        else:
            self._hand_over(words)

    def _change_folder(self, arguments: list[str]) -> None:
        if len(arguments) <= 1:  # with more, it is a sentence
            self._moved_at = self._cursor.at
        path = literal_path(arguments[0]) if len(arguments) == 1 else None
        if path and len(self._folder) < LONGEST_PATH:
            self._folder = _inside(self._folder, path)
        else:
            self._doubt = self._doubt or Doubt(self._cursor.at)

    def _hand_over(self, words: list[str]) -> None:
        """If this command takes a patch, settle the folder of each that waits for one."""
        by_git = words[0] == "git" and ("apply" in words or "am" in words)
        if not self._waiting and not self._inputs and (by_git or _TOOL.match(words[0])):
            self._current = Delivery("", None)  # the patch may follow with no here-document
            self._waiting.append(self._current)
        if not self._waiting or not (by_git or any(map(_TOOL.match, words))):
            return
        effect = effect_of(words)
        self._settle(effect)
        may_be_applied_next = effect.is_trial and not self._inputs
        self._waiting = self._waiting[-1:] if may_be_applied_next else []

    def _settle(self, effect: Effect) -> None:
        folder, doubt = _inside(self._folder, effect.folder), self._doubt
        if effect.unfollowed:
            message = f"{effect.unfollowed} is not followed here: send the patch alone"
            doubt = Doubt(self._cursor.at, message)
        for delivery in self._waiting:
            delivery.folder, delivery.doubt = folder, doubt


def _inside(folder: str, path: str) -> str:
    inner = posixpath.normpath(join(folder, path))
    return "" if inner == "." else inner

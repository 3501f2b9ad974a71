"""Apply the patches that coding agents write: no wrong edits, all or nothing, useful refusals."""

from .engine import apply, log, recover, undo
from .formats import Parser, parse
from .history import LogEntry
from .planning import Change
from .pure import apply_to_files, plan
from .report import Result
from .values.errors import PatchError, Problem
from .values.liberties import Liberty
from .values.options import Options
from .values.patch import Count, Hunk, Operation, Patch

__version__ = "0.1.0"

__all__ = [
    "Change",
    "Count",
    "Hunk",
    "Liberty",
    "LogEntry",
    "Operation",
    "Options",
    "Parser",
    "Patch",
    "PatchError",
    "Problem",
    "Result",
    "apply",
    "apply_to_files",
    "log",
    "parse",
    "plan",
    "recover",
    "undo",
]

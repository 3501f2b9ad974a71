"""Apply the patches that coding agents write: no wrong edits, all or nothing, useful refusals."""

from .engine import apply, log, recover, undo
from .errors import PatchError, Problem
from .history import LogEntry
from .options import Options
from .parsing import Parser, parse
from .patch import Count, Hunk, Operation, Patch
from .planning import Change
from .pure import apply_to_files, plan
from .report import Result

__version__ = "0.1.0"

__all__ = [
    "Change",
    "Count",
    "Hunk",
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

"""A commit's actions as lines of sh, which call the functions in `sh/actions.sh`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from posixpath import dirname, splitext
from typing import NamedTuple

from ..commit import actions as act
from ..commit.actions import Action
from .origins import Origin
from .shell import batches, call, printing
from .staging import staging, writing

_AT_ONCE = 100  # paths for one command


class Line(NamedTuple):
    code: str
    paths: Sequence[str]
    """What a failure is about: the first, unless the script names another."""
    is_done: bool = False
    """Whether the commit is past its mark when this line starts."""


def lines_for(actions: Sequence[Action], origins: Mapping[str, Origin]) -> Iterator[Line]:
    """`origins` goes by the path where each new file ends up."""
    ends = {it.source: it.path for it in actions if isinstance(it, act.Move)}
    ends |= {it.staged: it.path for it in actions if isinstance(it, act.Replace)}
    staged = {source: origins[path] for source, path in ends.items() if path in origins}
    for it in actions:
        if isinstance(it, act.Overwrite) and (origin := origins.get(it.path)):
            staged[it.source] = origin._replace(lends_attributes=False, is_just_moved=False)
    is_done = False
    for _, group in groupby(actions, _batch_of):
        batch = list(group)
        is_done = is_done or act.Tell("done") in batch
        yield from (line._replace(is_done=is_done) for line in _lines(batch, staged))


def early_checks(actions: Sequence[Action]) -> Iterator[Line]:
    """What a commit checks of each file after displacing it, checked also before it begins.

    Trips are slow, so a file may well have changed, and rolling back would take more of them.
    """
    sources = {it.path: it.source for it in actions if isinstance(it, act.Move | act.Copy)}
    sources |= {it.kept: it.path for it in actions if isinstance(it, act.Replace)}
    checks = [
        act.Check(sources[it.path], it.expected)
        for it in actions
        if isinstance(it, act.Check) and it.path in sources
    ]
    paths = [it.path for it in checks] + [it.path for it in actions if isinstance(it, act.Stage)]
    yield from _batched("direct", sorted(set(map(dirname, paths))))
    yield from _checking(checks)


def _batch_of(action: Action) -> object:
    """Neighbours that give the same answer share their processes. Files of one kind go at once."""
    if isinstance(action, act.Remove):
        return splitext(action.path)[1]
    return act.Check if isinstance(action, act.Check) else object()


def _lines(batch: Sequence[Action], staged: Mapping[str, Origin]) -> Iterator[Line]:
    match batch[0]:
        case act.Remove():
            yield from _batched("remove", [it.path for it in batch if isinstance(it, act.Remove)])
        case act.Check():
            yield from _checking([it for it in batch if isinstance(it, act.Check)])
        case act.Sync(files, folders):
            yield from _batched("sync", list(files))
            yield from _batched("sync_folders", sorted(folders))
        case act.Tell():
            pass
        case action:
            yield Line(_code(action, staged.get(action.path)), [action.path])


def _batched(function: str, paths: list[str]) -> Iterator[Line]:
    return (Line(call(function, *some), some) for some in batches(paths, _AT_ONCE))


def _checking(checks: list[act.Check]) -> Iterator[Line]:
    for some in batches(checks, _AT_ONCE):
        fields = ((it.path, it.expected, "" if it.mode is None else f"{it.mode:o}") for it in some)
        function = "check_all" if len(some) > 1 else "check"
        yield Line(call(function, *chain(*fields)), [it.path for it in some])


def _code(action: Action, origin: Origin | None) -> str:
    match action:
        case act.Begin(path, head, tail):
            text = f'{{ {printing([head])} && printf %s "$inodes" && {printing([tail])}; }}'
            return f"{call('new_journal', path)} && {writing(text, path)}"
        case act.Stage():
            return staging(action, origin)
        case act.Move(source, path):
            return call("move", source, path)
        case act.Replace(path, staged, kept, _):
            return call("replace", path, staged, kept)
        case act.Restore(path, staged, kept, expected):
            return call("restore", path, staged, kept, expected)
        case act.Withdraw(path, staged, expected):
            return call("withdraw", path, staged, expected)
        case act.Copy(source, path):
            return call("copy", source, path)
        case act.Overwrite(source, path, expected):
            return call("overwrite", source, path, expected)
        case act.MakeFolder(path, mode):
            return call("make_folder", path, "" if mode is None else f"{mode:05o}")
        case act.RemoveFolder(path):
            return call("remove_folder", path)
    raise NotImplementedError(action)

"""A commit's actions as lines of sh, which call the functions in `sh/actions.sh`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from posixpath import dirname, splitext
from typing import NamedTuple

from ..commit import actions as act
from ..commit.actions import Action
from ..commit.fingerprints import fingerprint_of
from .origins import Origin
from .shell import batches, call, printing, word

METHOD = "sha256"

_AT_ONCE = 100  # paths for one command


class Line(NamedTuple):
    code: str
    path: str
    """What a failure is about."""
    is_done: bool = False
    """Whether the commit is past its mark when this line starts."""


def lines_for(actions: Sequence[Action], origins: Mapping[str, Origin]) -> Iterator[Line]:
    """`origins` goes by the path where each new file ends up."""
    moves = _moves(actions)
    is_done = False
    for ending, group in groupby(actions, _removed_kind):
        if ending is not None:
            paths = [action.path for action in group if isinstance(action, act.Remove)]
            yield from _batched("remove", paths, is_done)
            continue
        for action in group:
            if isinstance(action, act.Tell):
                is_done = is_done or action.event == "done"
            elif isinstance(action, act.Sync):
                yield from _batched("sync", list(action.files), is_done)
                yield from _batched("sync_folders", sorted(action.folders), is_done)
            else:
                origin = origins.get(moves.get(action.path, ""))
                yield Line(_code(action, origin), action.path, is_done)


def early_checks(actions: Sequence[Action]) -> Iterator[Line]:
    """What a commit checks of each file after displacing it, checked also before it begins.

    Trips are slow, so a file may well have changed, and rolling back would take more of them.
    """
    sources = {path: source for source, path in _moves(actions).items()}
    sources |= {it.path: it.source for it in actions if isinstance(it, act.Copy)}
    for action in actions:
        if isinstance(action, act.Stage):
            yield Line(f"is_direct {word(dirname(action.path))} || changed", dirname(action.path))
        elif isinstance(action, act.Check) and (path := sources.get(action.path)):
            direct = f"{{ is_direct {word(dirname(path))} || changed; }}"
            yield Line(f"{direct} && {call('check', path, action.expected)}", path)


def _moves(actions: Sequence[Action]) -> dict[str, str]:
    """Where the file at each path goes."""
    moves = {}
    for action in actions:
        if isinstance(action, act.Move):
            moves[action.source] = action.path
        elif isinstance(action, act.Replace):
            moves |= {action.staged: action.path, action.path: action.kept}
    return moves


def _removed_kind(action: Action) -> str | None:
    """Files of one kind may go in any order, and so at once."""
    return splitext(action.path)[1] if isinstance(action, act.Remove) else None


def _batched(function: str, paths: list[str], is_done: bool) -> Iterator[Line]:
    return (Line(call(function, *some), some[0], is_done) for some in batches(paths, _AT_ONCE))


def _code(action: Action, origin: Origin | None) -> str:
    match action:
        case act.Begin(path, head, tail):
            text = f'{{ {printing([head])} && printf %s "$inodes" && {printing([tail])}; }}'
            return f"{call('new_journal', path)} && {_writing(text, path)}"
        case act.Stage():
            return " && ".join(_staging(action, origin))
        case act.Move(source, path):
            return call("move", source, path)
        case act.Replace(path, staged, kept, _):
            return call("replace", path, staged, kept)
        case act.Restore(path, staged, kept, expected):
            return call("restore", path, staged, kept, expected)
        case act.Copy(source, path):
            return call("copy", source, path)
        case act.Overwrite(source, path, expected):
            return call("overwrite", source, path, expected)
        case act.Check(path, expected, mode):
            return call("check", path, expected, "" if mode is None else f"{mode:o}")
        case act.MakeFolder(path, mode):
            return call("make_folder", path, "" if mode is None else f"{mode:05o}")
        case act.RemoveFolder(path):
            return call("remove_folder", path)
    raise NotImplementedError(action)


def _staging(stage: act.Stage, origin: Origin | None) -> Iterator[str]:
    path, file = stage.path, stage.file
    owning = file.owner and call("own", path, f"{file.owner.user}:{file.owner.group}")
    if file.kind == "link":
        yield call("ln -s --", file.text, path)
        if owning:
            yield f"{{ {owning} || true; }}"
        return
    yield f"true >{word(path)}" if file.mode is None else call("private", path)
    if origin and origin.pieces:
        yield _writing(_assembling(origin), path)
        yield call("check", path, fingerprint_of(METHOD, file))
    else:
        yield _writing(printing(file.chunks()), path)
    if file.mode is None:
        if file.executable:
            yield call("chmod +x", path)
        return
    mode = f"{file.mode:o}"
    giving = call("chmod", mode, path)
    if origin:  # the mode that it copies is right, unless the patch changes it
        inheriting = call("inherit", path, origin.path, mode)
        giving = inheriting if origin.mode == file.mode else f"{inheriting} && {giving}"
    if not owning:
        yield giving
    elif stage.needs_owner:
        yield f"{{ {owning} || unreplaceable; }} && {giving}"
    else:
        plain = call("chmod", f"{file.mode & ~0o6000:o}", path)
        yield f"if {owning}; then {giving}; else {plain}; fi"


def _assembling(origin: Origin) -> str:
    commands = (
        printing([piece])
        if isinstance(piece, bytes)
        else call("part", origin.path, piece.start, len(piece))
        for piece in origin.pieces
    )
    return "{ " + " && ".join(commands) + "; }"


def _writing(command: str, path: str) -> str:
    return f"{{ {command} >>{word(path)} || {call('unwritten', path)}; }}"

"""The commands that create one new file, with its bytes, owner, mode and attributes."""

from collections.abc import Iterator

from ..commit.actions import Stage
from ..commit.fingerprints import fingerprint_of
from .origins import Origin
from .shell import call, printing, word

METHOD = "sha256"


def staging(stage: Stage, origin: Origin | None) -> str:
    path, file = stage.path, stage.file
    if file.kind == "link":
        linking = call("ln -s --", file.text, path)
        return f"{linking} && {{ {_owning(stage)} || true; }}" if file.owner else linking
    making = " && ".join([*_content(stage, origin), _permissions(stage, origin)])
    if origin and origin.is_just_moved and not origin.lends_attributes:
        return f"{call('link', origin.path, path)} || {{ {making}; }}"
    return making


def writing(command: str, path: str) -> str:
    return f"{{ {command} >>{word(path)} || {call('unwritten', path)}; }}"


def _content(stage: Stage, origin: Origin | None) -> Iterator[str]:
    path, file = stage.path, stage.file
    yield f"true >{word(path)}" if file.mode is None else call("private", path)
    if not (origin and origin.pieces):
        yield writing(printing(file.chunks()), path)
        return
    commands = (
        printing([piece])
        if isinstance(piece, bytes)
        else call("part", origin.path, piece.start, len(piece))
        for piece in origin.pieces
    )
    yield writing("{ " + " && ".join(commands) + "; }", path)
    yield call("check", path, fingerprint_of(METHOD, file))


def _permissions(stage: Stage, origin: Origin | None) -> str:
    path, file = stage.path, stage.file
    if file.mode is None:
        return call("chmod +x", path) if file.executable else "true"
    giving = call("chmod", f"{file.mode:o}", path)
    if origin and origin.lends_attributes:
        inheriting = call("inherit", path, origin.path)
        giving = inheriting if origin.mode == file.mode else f"{inheriting} && {giving}"
    if not file.owner:
        return giving
    if stage.needs_owner:
        return f"{{ {_owning(stage)} || unreplaceable; }} && {giving}"
    # A file that stays ours gets no setuid bit, and our own group gets no more than everyone has.
    plain = file.mode & ~0o6000
    narrow = plain & (~0o070 | (plain & 0o007) << 3)
    return (
        f"if {_owning(stage)}; then {giving}; "
        f"else {call('keep_group', path, file.owner.group, f'{plain:o}', f'{narrow:o}')}; fi"
    )


def _owning(stage: Stage) -> str:
    assert stage.file.owner
    return call("own", stage.path, f"{stage.file.owner.user}:{stage.file.owner.group}")

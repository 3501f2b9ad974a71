"""The pipeline with no disk: parse, plan, report."""

from collections.abc import Callable, Mapping

from .formats import parse
from .planning import MemoryTree, Plan, Planner
from .report import Result
from .values.errors import PatchError, refusal
from .values.patch import Patch
from .values.remedies import Voice


def plan(
    patch: str | Patch,
    read: Callable[[str], str | None],
    *,
    overwrite: bool = False,
    strict: bool = False,
    strip: int | None = None,
) -> Result:
    """What `patch` would do. `read` gives a path's text, or None if there is no such file."""
    return Result(_plan(patch, MemoryTree(read), overwrite, strict, strip), dry_run=True)


def apply_to_files(
    patch: str | Patch,
    files: Mapping[str, str],
    *,
    overwrite: bool = False,
    strict: bool = False,
    strip: int | None = None,
) -> dict[str, str]:
    """Patch a mapping of path to text, and return the whole new mapping."""
    patched = dict(files)
    planned = _plan(patch, MemoryTree(files.get, files), overwrite, strict, strip)
    for path, file in planned.writes().items():
        if file is None:
            del patched[path]
        else:
            patched[path] = file.text
    return patched


def _plan(
    patch: str | Patch, tree: MemoryTree, overwrite: bool, strict: bool, strip: int | None
) -> Plan:
    if isinstance(patch, str):
        patch = parse(patch, strict=strict, strip=strip)
    try:
        if patch.resume:
            raise refusal("resume", "nothing is kept between patches here: send the whole patch")
        return Planner(tree, Voice(patch.form), overwrite=overwrite, strict=strict).plan(
            patch.operations
        )
    except PatchError as error:
        error.paths = patch.paths
        raise

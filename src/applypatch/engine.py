"""The pipeline on disk: parse → gate → plan → approve → commit → report."""

from typing import Unpack

from .formats import parse
from .history import LogEntry
from .report import Result
from .run import Approve, Progress, Run
from .values.errors import PatchError, refusal
from .values.options import Options, StrPath, settled
from .values.patch import Patch
from .values.text import codec_of, has_raw_bytes

LARGEST_PATCH = 64 << 20


def apply(
    patch: str | bytes | Patch,
    root: StrPath | None = None,
    *,
    dry_run: bool = False,
    approve: Approve | None = None,
    reviewed: Result | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Apply a patch to the files under `root`, all of it or none, or raise `PatchError`.

    `approve` is shown the plan, with no lock held. A host that asks in its own way passes the
    dry run that it showed as `reviewed`. Either way, only that very plan is written.
    `progress` is told of each file as it goes in: its counts, how many are done, and of how many.
    """
    options = settled(options)
    parsed = patch if isinstance(patch, Patch) else read_patch(patch, options)
    try:
        run = Run(root, options, dry_run)
        return run.through(lambda: run.plan_patch(parsed), approve, reviewed, progress)
    except PatchError as error:
        error.paths = parsed.paths
        raise


def undo(
    id: str | None = None,
    root: StrPath | None = None,
    *,
    dry_run: bool = False,
    approve: Approve | None = None,
    reviewed: Result | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Take back a patch: by default, the latest that is not yet undone."""
    run = Run(root, settled(options), dry_run)
    return run.through(lambda: run.plan_undo(id), approve, reviewed, progress)


def log(root: StrPath | None = None) -> list[LogEntry]:
    """The workspace's patches, the latest first."""
    run = Run(root, {})
    return run.locked(run.store.log)


def recover(root: StrPath | None = None, *, wait: float = 30) -> list[str]:
    """Settle an interrupted patch, as every run does first. Says what it did, if anything."""
    run = Run(root, {"wait": wait})
    return run.locked(lambda: run.notes)


def read_patch(patch: str | bytes, options: Options) -> Patch:
    """Check a patch's size, decode it and parse it, as `apply` does first."""
    limit = options.get("max_bytes") or LARGEST_PATCH
    if len(patch) > limit:
        raise refusal("too_large", f"the patch is over the limit of {limit} bytes (--max-bytes)")
    if isinstance(patch, bytes):
        data, encoding = patch, options.get("encoding")
        try:
            patch = data.decode(codec_of(data), "surrogateescape")
            # Models write UTF-8 whatever the files hold; a diff tool copies the files' own bytes.
            if encoding and has_raw_bytes(patch):
                patch = data.decode(encoding, "surrogateescape")
        except UnicodeError as error:
            raise refusal("encoding", f"the patch cannot be decoded: {error}") from None
    return parse(patch, strict=options.get("strict", False), strip=options.get("strip"))

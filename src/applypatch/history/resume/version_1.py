"""A kept patch in version 1, which has no digests and does not say why a hunk failed.

Only the local disk had that version, so a file's own times can tell whether it has changed.
"""

import os
from contextlib import suppress
from typing import Any

from .kept import Kept
from .stakes import at_stake


def kept_in_version_1(data: dict[str, Any], kept_at: float) -> Kept:
    """A file that is newer than the patch is taken for one that was not there."""
    failures = [[op, None, code] for op, code, _ in data["failures"] if code]
    failures += [[op, n, "no_match"] for op, _, hunks in data["failures"] for n in hunks]
    kept = Kept.from_json(data | {"failures": failures, "digests": {}})
    paths = (path for paths in at_stake(kept.operations) for path in paths)
    newer = (path for path in paths if _is_newer(os.path.join(kept.base, path), kept_at))
    return kept._replace(digests=dict.fromkeys(newer))


def _is_newer(path: str, time: float) -> bool:
    with suppress(OSError, ValueError):
        infos = (look(path) for look in (os.lstat, os.stat))
        return any(max(info.st_mtime, info.st_ctime) > time for info in infos)
    return False

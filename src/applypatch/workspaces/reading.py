"""Which files on a disk, near or far, can be read for patching."""

import stat

from ..values.errors import refusal
from ..values.options import Options
from ..values.remedies import Remedy

LARGEST_FILE = 256 << 20


class ForViewing(Options, total=False):
    """The options of a visit that will write nothing, and so may read a read-only file."""

    viewing: bool


def check_readable(mode: int, size: int, is_writable: bool, options: Options) -> None:
    """Refuse what is not a link, by its `stat` mode and size, before its content is read."""
    if not stat.S_ISREG(mode):
        what = "a folder" if stat.S_ISDIR(mode) else "not a regular file"
        raise refusal("not_a_file", f"this is {what}")
    if not ((mode & 0o222 and is_writable) or options.get("viewing")):
        raise refusal("read_only", "the file is read-only")
    if size > (limit := options.get("max_bytes") or LARGEST_FILE):
        message = f"the file is over the limit of {limit} bytes"
        raise refusal("too_large", message, remedy=Remedy("raise_limit"))

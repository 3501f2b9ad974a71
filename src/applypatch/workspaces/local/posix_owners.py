"""A file's owner, mode and extended attributes on Linux, macOS and their kin."""

import errno
import os
import stat
import sys
from contextlib import suppress

from ...values.files import Owner

assert sys.platform != "win32"

_ACL = "system.posix_acl_access"


def owner_of(path: str, info: os.stat_result) -> Owner:
    attributes = () if stat.S_ISLNK(info.st_mode) else _attributes(path)
    return Owner(info.st_uid, info.st_gid, attributes)


def is_mine(info: os.stat_result) -> bool:
    """Whether a file that we make could be given this one's user."""
    return os.geteuid() in (0, info.st_uid)


def has_mode(info: os.stat_result, mode: int | None) -> bool:
    return mode in (None, stat.S_IMODE(info.st_mode))


def give(fd: int, path: str, mode: int, owner: Owner | None) -> bool:
    """Give a new file as much of these as we may. Says whether that was all."""
    info = os.fstat(fd)
    has_user = has_group = has_attributes = True
    if owner:
        has_group = info.st_gid == owner.group or _chown(fd, -1, owner.group)
        has_user = info.st_uid == owner.user or _chown(fd, owner.user, -1)
        has_attributes = _set_attributes(fd, path, owner)
    if not (owner and has_user and has_group):
        mode &= ~(stat.S_ISUID | stat.S_ISGID)
    if not has_group:  # our own group gets no more than everyone has
        mode &= ~0o070 | (mode & 0o007) << 3
    try:
        os.fchmod(fd, mode)
    except OSError as error:
        if not _is_denial(error):
            raise
        if stat.S_IMODE(info.st_mode) != mode:
            _chown(fd, info.st_uid, -1)  # or, in a sticky folder, we could not remove it again
            return False
    return has_user and has_group and has_attributes


def give_link(path: str, owner: Owner) -> None:
    with suppress(OSError):  # a link's owner decides nothing
        os.lchown(path, owner.user, owner.group)


def give_mode(target: str | int, mode: int) -> None:
    """To a folder or an open file, if we may."""
    try:
        os.chmod(target, mode)
    except OSError as error:
        if not _is_denial(error):
            raise


def _chown(fd: int, user: int, group: int) -> bool:
    try:
        os.fchown(fd, user, group)
    except OSError as error:
        if not _is_denial(error):
            raise
        return False
    return True


def _attributes(path: str) -> tuple[tuple[str, bytes], ...]:
    try:
        if sys.platform == "darwin":
            from . import darwin

            return darwin.attributes(path)
        if sys.platform == "linux":
            return tuple((name, os.getxattr(path, name)) for name in sorted(os.listxattr(path)))
    except OSError as error:
        if not _is_denial(error):
            raise
    return ()


def _set_attributes(fd: int, path: str, owner: Owner) -> bool:
    has_all = True
    if sys.platform == "linux" and _ACL in dict(_attributes(path)):
        os.removexattr(fd, _ACL)  # it came from the folder, and the original may have had none
    for name, value in owner.attributes:
        try:
            if sys.platform == "darwin":
                from . import darwin

                darwin.set_attribute(path, name, value)
            elif sys.platform == "linux":
                os.setxattr(fd, name, value)
        except OSError as error:
            if not _is_denial(error):
                raise
            has_all &= name.startswith(("security.", "com.apple."))  # the system sets those itself
    return has_all


def _is_denial(error: OSError) -> bool:
    """Whether we may not do this, or the disk has no such thing: either way it has not failed."""
    lacks = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL)
    return isinstance(error, PermissionError) or error.errno in lacks

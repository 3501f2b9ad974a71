"""Every call that differs between Linux, macOS and Windows."""

import errno
import os
import stat
import sys
from collections.abc import Collection

from ...values.text import caseless

IGNORES_CASE = sys.platform in ("darwin", "win32")
"""Whether a name may lead to a file that spells it otherwise."""

if sys.platform == "win32":
    BINARY = os.O_BINARY
    NO_WAIT = 0
    TERMINAL = ("CONIN$", "CONOUT$")
else:
    BINARY = 0
    NO_WAIT = os.O_NONBLOCK | os.O_NOFOLLOW  # a file swapped for a FIFO or a link is not opened
    TERMINAL = ("/dev/tty", "/dev/tty")

_MANY = 24  # with more files than this, flushing the whole volume is quicker


def state_folder() -> str:
    base = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):
        if sys.platform == "win32":
            base = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
        elif sys.platform == "darwin":
            base = os.path.expanduser("~/Library/Application Support")
        else:
            base = os.path.expanduser("~/.local/state")
    return os.path.join(base, "applypatch")


def true_name(folder: str, name: str) -> str:
    """How the disk spells a name that exists."""
    if IGNORES_CASE and os.path.lexists(os.path.join(folder, name)):
        names = os.listdir(folder)
        if name not in names:
            return next((real for real in names if caseless(real) == caseless(name)), name)
    return name


def try_lock(folder: str, shared: bool) -> int | None:
    """Lock a folder against other processes and threads until the descriptor is closed."""
    if sys.platform == "win32":
        import msvcrt
        import tempfile
        import zlib

        if shared:  # Windows has only the one kind
            return os.open(os.devnull, os.O_RDONLY)
        name = f"applypatch-{zlib.crc32(os.fsencode(folder.lower())):08x}.lock"
        fd = os.open(os.path.join(tempfile.gettempdir(), name), os.O_RDWR | os.O_CREAT)
        try:
            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        except OSError:
            os.close(fd)
            return None
        return fd
    import fcntl

    fd = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except OSError as error:
        os.close(fd)
        if isinstance(error, BlockingIOError):
            return None
        raise
    return fd


def write_all(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(fd, view) :]


def flush(fd: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)  # there, fsync leaves data in the drive's cache
            return
        except OSError:
            pass
    os.fsync(fd)


def sync(files: Collection[str] = (), folders: Collection[str] = ()) -> None:
    """Make the content of `files` and the names in `folders` last through a power cut."""
    if sys.platform == "linux" and len(files) + len(folders) > _MANY:
        import ctypes

        syncfs = ctypes.CDLL(None, use_errno=True).syncfs
        everywhere = {*folders, *map(os.path.dirname, files)}
        for folder in {os.stat(folder).st_dev: folder for folder in everywhere}.values():
            fd = os.open(folder, os.O_RDONLY)
            failed = syncfs(fd)
            os.close(fd)
            if failed:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), folder)
        return
    on_windows = sys.platform == "win32"  # it cannot open a folder, and NTFS logs renames itself
    for path in files if on_windows else (*files, *folders):
        fd = os.open(path, os.O_RDWR if on_windows else os.O_RDONLY)
        try:
            flush(fd)
        except OSError as error:
            if error.errno != errno.EINVAL:  # some file systems cannot sync a folder
                raise
        finally:
            os.close(fd)


def inherit(fd: int, path: str, origin: str | None, mode: int) -> None:
    """Give the open file at `path` its mode, and `origin`'s owner and extended attributes."""
    if sys.platform == "win32":
        os.chmod(path, mode)
        return
    if origin is not None:
        old, new = os.stat(origin), os.fstat(fd)
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            try:
                os.fchown(fd, old.st_uid, old.st_gid)
            except PermissionError:
                raise PermissionError(errno.EPERM, "cannot keep the file's owner", origin) from None
        _copy_attributes(origin, fd, path)
    os.fchmod(fd, mode)


def _copy_attributes(origin: str, fd: int, path: str) -> None:
    if sys.platform == "darwin":
        import ctypes

        acl_and_xattr = 1 | 4
        copyfile = ctypes.CDLL(None, use_errno=True).copyfile
        if copyfile(os.fsencode(origin), os.fsencode(path), None, acl_and_xattr):
            raise OSError(ctypes.get_errno(), "cannot keep the file's attributes", origin)
    elif sys.platform == "linux":
        try:
            names, inherited = os.listxattr(origin), os.listxattr(fd)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            return
        if "system.posix_acl_access" in inherited:  # from the folder; the original may have none
            os.removexattr(fd, "system.posix_acl_access")
        for name in names:
            try:
                os.setxattr(fd, name, os.getxattr(origin, name))
            except PermissionError:
                if not name.startswith("security."):  # the kernel sets those itself
                    raise


def keep_copy(path: str, copy: str) -> None:
    """A second name for a file: a hard link where the file system has them."""
    try:
        if sys.platform == "win32":
            os.link(path, copy)
        else:
            os.link(path, copy, follow_symlinks=False)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOSPC, errno.EEXIST):
            raise
        import shutil

        shutil.copy2(path, copy, follow_symlinks=False)
        if not stat.S_ISLNK(os.lstat(copy).st_mode):
            sync([copy])


class HeldSignals:
    """Puts off Ctrl-C and SIGTERM, so that a commit can roll back before they take effect."""

    def __enter__(self) -> "HeldSignals":
        if sys.platform != "win32":  # there, Ctrl-C arrives as an exception, which also rolls back
            import signal

            stopping = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
            self._held = {s for s in stopping if signal.getsignal(s) != signal.SIG_IGN}
            self._before = signal.pthread_sigmask(signal.SIG_BLOCK, self._held)
        return self

    def __exit__(self, *_: object) -> None:
        if sys.platform != "win32":
            import signal

            signal.pthread_sigmask(signal.SIG_SETMASK, self._before)

    def arrived(self) -> bool:
        if sys.platform == "win32":
            return False
        import signal

        return not self._held.isdisjoint(signal.sigpending())

"""Changing a file that another program may save at any moment.

A file is judged once it is out of other programs' reach: after it is renamed away and nobody has
it open for writing or, for a write in place, while others are kept from opening it.
"""

import os
import stat

from ..commit import Changed, Unreplaceable
from ..commit.fingerprints import Fingerprint, fingerprint
from . import leases
from .platform import owners, system
from .streams import chunks_at, chunks_in, create, open_existing, write_all

METHOD = "crc32"


def fingerprint_at(path: str) -> Fingerprint | None:
    """Of a file or a link; None if nothing, or a folder, is there."""
    try:
        mode = os.lstat(path).st_mode
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) or system.is_misnamed(error):
            return None
        raise
    if stat.S_ISLNK(mode):
        return fingerprint(METHOD, [os.fsencode(os.readlink(path))])
    if stat.S_ISREG(mode):
        return fingerprint(METHOD, chunks_at(path))
    return None if stat.S_ISDIR(mode) else "special"


def check(path: str, expected: Fingerprint, mode: int | None = None) -> None:
    """What a program writes to a displaced file that it still has open would be lost with it."""
    info = os.lstat(path)
    if stat.S_ISREG(info.st_mode):
        fd = open_existing(path)
        try:
            if not leases.keep_out(fd, leases.WRITERS):
                raise Unreplaceable(0, "another program has the file open for writing", path)
            held: Fingerprint | None = fingerprint(METHOD, chunks_in(fd))
        finally:
            os.close(fd)
    else:
        held = fingerprint_at(path)
    if held != expected or not owners.has_mode(info, mode):
        raise Changed(path)


def move(source: str, path: str) -> None:
    try:
        system.move(source, path)
    except FileExistsError:
        raise Changed(path) from None


def replace(
    path: str, staged: str, kept: str, expected: Fingerprint, as_read: os.stat_result | None
) -> None:
    """The last look spares a rollback. It is the `check` afterwards that loses nothing."""
    try:
        is_untouched = _signature(os.lstat(path)) == _signature(as_read)
        if not is_untouched and fingerprint_at(path) != expected:
            raise Changed(path)
        if not system.replace(path, staged, kept):
            move(path, kept)
            move(staged, path)
    except OSError as error:
        if system.is_immovable(error):
            raise Unreplaceable(error.errno, error.strerror, path) from error
        raise


def withdraw(path: str, staged: str, expected: Fingerprint) -> None:
    move(path, staged)
    try:
        check(staged, expected)
    except OSError:
        move(staged, path)
        raise


def restore(path: str, staged: str, kept: str, expected: Fingerprint) -> None:
    """A patched file that is held, or open for writing, gets its old content in place."""
    try:
        if _exchange_back(path, kept, expected):
            return
        withdraw(path, staged, expected)
    except OSError as error:
        if not (isinstance(error, Unreplaceable) or system.is_immovable(error)):
            raise
        create(staged, 0o600, chunks_at(path))  # so that a crash here is not taken for an edit
        overwrite(kept, path, expected)
        system.sync([path], ())
    else:
        move(kept, path)


def overwrite(source: str, path: str, expected: Fingerprint) -> None:
    """It is not emptied first, so that a full disk cannot take away the room for the original."""
    data, fd = list(chunks_at(source)), open_existing(path, os.O_RDWR)
    try:
        leases.keep_out(fd, leases.EVERYONE)  # a program that stays can only be watched
        info = os.fstat(fd)
        held = fingerprint(METHOD, chunks_in(fd))
        os.lseek(fd, 0, os.SEEK_SET)
        size = sum(map(len, data))
        if held != expected or _signature(os.fstat(fd)) != _signature(info):
            raise Changed(path)
        if size < info.st_size:
            os.ftruncate(fd, size)  # first, so that what is appended meanwhile stays
        write_all(fd, data)
        if info.st_mode & (stat.S_ISUID | stat.S_ISGID):  # a write clears them
            owners.give_mode(fd, stat.S_IMODE(info.st_mode))
    finally:
        os.close(fd)


def _exchange_back(path: str, kept: str, expected: Fingerprint) -> bool:
    if not system.exchange(kept, path):
        return False
    try:
        check(kept, expected)
    except OSError:
        system.exchange(kept, path)
        raise
    return True


def _signature(info: os.stat_result | None) -> tuple[int, ...] | None:
    return info and (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)

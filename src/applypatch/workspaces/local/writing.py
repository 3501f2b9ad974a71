"""Carrying out a commit's actions with system calls."""

import os
import stat
import time
from collections.abc import Mapping
from contextlib import suppress

from ..commit import Changed, Unreplaceable
from ..commit import actions as act
from ..commit.fingerprints import fingerprint
from .platform import owners, system
from .streams import chunks_at, chunks_in, create, open_existing, write_all

METHOD = "crc32"

_LONGEST_SAVE = 0.25  # seconds that a program may keep a file open, and count as just saving it


class Writer:
    def __init__(self, root: str, as_read: Mapping[str, os.stat_result]) -> None:
        self._root, self._as_read = root, as_read
        self._journal: str | None = None

    def carry_out(self, action: act.Action) -> None:
        try:
            self._dispatch(action)
        except OSError as error:
            error.filename = error.filename or getattr(action, "path", None)
            raise

    def _dispatch(self, action: act.Action) -> None:
        match action:
            case act.Stage():
                _stage(action)
            case act.Replace():
                self._replace(action)
            case act.Check():
                self._check(action)
            case act.Remove(path):
                with suppress(FileNotFoundError, NotADirectoryError):
                    system.patiently(os.unlink, path)
            case act.Begin():
                self._begin(action)
            case act.Sync(files, folders):
                system.sync(files, folders)
            case act.Move(source, path):
                _move(source, path)
            case act.Restore():
                _restore(action)
            case act.Copy(source, path):
                create(path, 0o600, chunks_at(source))
            case act.Overwrite(source, path, expected):
                _overwrite(source, path, expected)
            case act.MakeFolder(path, mode):
                if os.path.islink(path) or not os.path.isdir(path):
                    os.mkdir(path)
                if mode is not None:
                    owners.give_folder(path, mode)
            case act.RemoveFolder(path):
                with suppress(OSError):
                    os.rmdir(path)

    def _begin(self, begin: act.Begin) -> None:
        fd = os.open(begin.path, system.NEW, 0o666)  # a teammate's run may have to recover it
        try:
            inodes = f"{os.stat(self._root).st_ino}, {os.fstat(fd).st_ino}".encode()
            write_all(fd, [begin.head + inodes + begin.tail])
        finally:
            os.close(fd)
        self._journal = begin.path

    def _replace(self, replace: act.Replace) -> None:
        """The last look spares a rollback. It is the `Check` afterwards that loses nothing."""
        path, staged, kept, expected = replace
        try:
            is_untouched = _signature(os.lstat(path)) == _signature(self._as_read.get(path))
            if not is_untouched and fingerprint_at(path) != expected:
                raise Changed(path)
            if not system.replace(path, staged, kept):
                _move(path, kept)
                _move(staged, path)
        except FileNotFoundError:
            raise Changed(path) from None
        except OSError as error:
            if system.is_immovable(error):
                raise Unreplaceable(error.errno, error.strerror, path) from error
            raise

    def _check(self, check: act.Check) -> None:
        info = os.lstat(check.path)
        if stat.S_ISREG(info.st_mode):
            fd = open_existing(check.path)
            try:
                self._wait_for_writers(fd, check.path)
                held: str | None = fingerprint(METHOD, chunks_in(fd))
            finally:
                os.close(fd)
        else:
            held = fingerprint_at(check.path)
        if held != check.expected or not owners.has_mode(info, check.mode):
            raise Changed(check.path)

    def _wait_for_writers(self, fd: int, path: str) -> None:
        """What a program writes to an original that it still has open would be lost with it."""
        if not (self._journal and system.has_writer(fd)):
            return
        with open(self._journal, "rb") as journal:
            if system.has_writer(journal.fileno()):  # a network disk says so of every file
                return
        deadline = time.monotonic() + _LONGEST_SAVE
        while system.has_writer(fd):
            if time.monotonic() > deadline:
                raise Unreplaceable(0, "another program has the file open for writing", path)
            time.sleep(0.002)


def fingerprint_at(path: str) -> str | None:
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


def _stage(stage: act.Stage) -> None:
    path, file, needs_owner = stage
    if file.kind == "link":
        os.symlink(file.text, path)
        if file.owner:
            owners.give_link(path, file.owner)
        return
    if file.mode is None:
        create(path, 0o777 if file.executable else 0o666, file.chunks())
        return
    fd = os.open(path, system.NEW, 0o600)
    try:
        write_all(fd, file.chunks())
        if not owners.give(fd, path, file.mode, file.owner) and needs_owner:
            raise Unreplaceable(0, "the file's owner, mode or attributes cannot be set", path)
    finally:
        os.close(fd)


def _move(source: str, path: str) -> None:
    try:
        system.move(source, path)
    except FileExistsError:
        raise Changed(path) from None


def _restore(restore: act.Restore) -> None:
    """The patched file is judged once it is out of other programs' reach."""
    path, staged, kept, expected = restore
    if system.exchange(kept, path):
        if fingerprint_at(kept) != expected:
            system.exchange(kept, path)
            raise Changed(path)
        return
    try:
        _move(path, staged)
    except OSError as error:
        if not system.is_immovable(error):
            raise
        create(staged, 0o600, chunks_at(path))  # so that a crash here is not taken for an edit
        _overwrite(kept, path, expected)
        system.sync([path], ())
        return
    if fingerprint_at(staged) != expected:
        _move(staged, path)
        raise Changed(path)
    _move(kept, path)


def _overwrite(source: str, path: str, expected: str) -> None:
    """It is not emptied first, so that a full disk cannot take away the room for the original."""
    data, fd = list(chunks_at(source)), open_existing(path, os.O_RDWR)
    try:
        before = _signature(info := os.fstat(fd))
        if fingerprint(METHOD, chunks_in(fd)) != expected or _signature(os.fstat(fd)) != before:
            raise Changed(path)
        os.lseek(fd, 0, os.SEEK_SET)
        if (size := sum(map(len, data))) < info.st_size:
            os.ftruncate(fd, size)  # first, so that what is appended meanwhile stays
        write_all(fd, data)
    finally:
        os.close(fd)


def _signature(info: os.stat_result | None) -> tuple[int, ...] | None:
    return info and (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)

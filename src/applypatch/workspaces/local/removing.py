"""Removing files. Each removal may wait for the disk, so many are shared among threads."""

import os
from collections.abc import Sequence
from contextlib import suppress

from .platform import system

_MANY, _THREADS = 100, 4


def remove_all(paths: Sequence[str]) -> None:
    """Remove such of them as are there, in any order."""
    _remove(paths if len(paths) < _MANY else _left_by_threads(paths))


def _left_by_threads(paths: Sequence[str]) -> list[str]:
    """The paths of each share that met an error, or for which no thread could be started."""
    from threading import Thread

    shares = {n: paths[n::_THREADS] for n in range(_THREADS)}

    def remove_share(n: int) -> None:
        with suppress(OSError):
            _remove(shares[n])
            del shares[n]

    started = []
    with suppress(RuntimeError):
        for n in range(_THREADS):
            (thread := Thread(target=remove_share, args=[n])).start()
            started.append(thread)
    for thread in started:
        thread.join()
    return [path for share in shares.values() for path in share]


def _remove(paths: Sequence[str]) -> None:
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            system.patiently(os.unlink, path)

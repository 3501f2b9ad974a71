"""A file's bytes, in and out."""

import os
from collections.abc import Iterable, Iterator

from .platform import system

_CHUNK = 1 << 16


def open_existing(path: str, access: int = os.O_RDONLY) -> int:
    return system.patiently(os.open, path, access | system.EXISTING)


def bytes_at(path: str, size: int) -> bytes:
    """`size` is how many to expect. If that is right, one read is enough."""
    fd = open_existing(path)
    try:
        data = os.read(fd, size + 1)
        return data if len(data) == size else b"".join([data, *chunks_in(fd)])
    finally:
        os.close(fd)


def chunks_at(path: str) -> Iterator[bytes]:
    fd = open_existing(path)
    try:
        yield from chunks_in(fd)
    finally:
        os.close(fd)


def chunks_in(fd: int) -> Iterator[bytes]:
    while chunk := os.read(fd, _CHUNK):
        yield chunk


def write_all(fd: int, chunks: Iterable[bytes]) -> None:
    for chunk in chunks:
        view = memoryview(chunk)
        while view:
            view = view[os.write(fd, view) :]


def create(path: str, mode: int, chunks: Iterable[bytes]) -> None:
    fd = os.open(path, system.NEW, mode)
    try:
        write_all(fd, chunks)
    finally:
        os.close(fd)

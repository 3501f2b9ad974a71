"""A file's security descriptor and attributes on Windows, as an `Owner`'s attributes."""

import ctypes
import os
import stat
import sys
from ctypes import wintypes

from ...values.files import Owner

assert sys.platform == "win32"

_advapi32, _kernel32 = ctypes.WinDLL("advapi32"), ctypes.WinDLL("kernel32")

_USER, _GROUP, _ACCESS_LIST = 1, 2, 4
_PARTS = {"windows.user": _USER, "windows.group": _GROUP, "windows.acl": _ACCESS_LIST}
_FLAGS = "windows.flags"
_KEPT_FLAGS = (
    stat.FILE_ATTRIBUTE_HIDDEN
    | stat.FILE_ATTRIBUTE_SYSTEM
    | stat.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED
)


def owner_of(path: str, info: os.stat_result) -> Owner:
    if stat.S_ISLNK(info.st_mode):
        return Owner(0, 0)
    parts = ((name, _security(path, part)) for name, part in _PARTS.items())
    flags = (info.st_file_attributes & _KEPT_FLAGS).to_bytes(4)
    return Owner(0, 0, (*((name, value) for name, value in parts if value), (_FLAGS, flags)))


def is_mine(info: os.stat_result) -> bool:
    """Only trying tells."""
    return True


def has_mode(info: os.stat_result, mode: int | None) -> bool:
    """Python makes up the bits for execution from a file's name, so they change with a rename."""
    return mode is None or not (mode ^ info.st_mode) & stat.S_IWRITE


def give(fd: int, path: str, mode: int, owner: Owner | None) -> bool:
    """Give a new file as much of its owner as we may, and say whether that was all.

    A mode here says only whether a file is read-only, and no such file is patched.
    """
    attributes, has_all = dict(owner.attributes if owner else ()), True
    if flags := int.from_bytes(attributes.get(_FLAGS, b"")):
        has_all = bool(_kernel32.SetFileAttributesW(path, flags | stat.FILE_ATTRIBUTE_ARCHIVE))
    for name, part in _PARTS.items():
        if (value := attributes.get(name)) and value != _security(path, part):
            has_all &= bool(_advapi32.SetFileSecurityW(path, part, value))
    return has_all


def give_link(path: str, owner: Owner) -> None:
    """A link's owner decides nothing."""


def give_mode(target: str | int, mode: int) -> None:
    """A folder has no mode, and a file has no setuid bit."""


def _security(path: str, part: int) -> bytes:
    """One part of the descriptor. It is empty on a disk that has none, such as FAT."""
    size = wintypes.DWORD()
    _advapi32.GetFileSecurityW(path, part, None, 0, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    is_read = _advapi32.GetFileSecurityW(path, part, buffer, size.value, ctypes.byref(size))
    return buffer.raw if is_read else b""

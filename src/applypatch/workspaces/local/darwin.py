"""Extended attributes and access lists on macOS, for which `os` has no functions."""

import ctypes
import os

_ACL = "applypatch.acl"  # the access list goes among the attributes, as text
_ACL_TYPE_EXTENDED = 0x100
_CHANGES_WHEN_READ = b"com.apple.lastuseddate#PS"

_libc = ctypes.CDLL(None, use_errno=True)
_text, _pointer, _size, _int = ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
for _name, _result, _arguments in (
    ("listxattr", ctypes.c_ssize_t, (_text, _pointer, _size, _int)),
    ("getxattr", ctypes.c_ssize_t, (_text, _text, _pointer, _size, ctypes.c_uint32, _int)),
    ("setxattr", _int, (_text, _text, _pointer, _size, ctypes.c_uint32, _int)),
    ("acl_get_file", _pointer, (_text, _int)),
    ("acl_set_file", _int, (_text, _int, _pointer)),
    ("acl_to_text", _pointer, (_pointer, _pointer)),
    ("acl_from_text", _pointer, (_text,)),
    ("acl_free", _int, (_pointer,)),
):
    getattr(_libc, _name).restype, getattr(_libc, _name).argtypes = _result, _arguments


def attributes(path: str) -> tuple[tuple[str, bytes], ...]:
    raw = os.fsencode(path)
    names = _fetched(path, "listxattr", (raw,), (0,)).split(b"\0")
    found = [
        (os.fsdecode(name), _fetched(path, "getxattr", (raw, name), (0, 0)))
        for name in sorted(names)
        if name and name != _CHANGES_WHEN_READ
    ]
    if acl := _libc.acl_get_file(raw, _ACL_TYPE_EXTENDED):
        if text := _libc.acl_to_text(acl, None):
            found.append((_ACL, ctypes.string_at(text)))
            _libc.acl_free(text)
        _libc.acl_free(acl)
    return tuple(found)


def set_attribute(path: str, name: str, value: bytes) -> None:
    raw = os.fsencode(path)
    if name != _ACL:
        _checked(path, _libc.setxattr(raw, os.fsencode(name), value, len(value), 0, 0))
        return
    acl = _checked(path, _libc.acl_from_text(value) or -1)
    try:
        _checked(path, _libc.acl_set_file(raw, _ACL_TYPE_EXTENDED, acl))
    finally:
        _libc.acl_free(acl)


def _fetched(path: str, name: str, before: tuple[bytes, ...], after: tuple[int, ...]) -> bytes:
    """The result of a function that is first asked for its size."""
    function = getattr(_libc, name)
    if not (size := _checked(path, function(*before, None, 0, *after))):
        return b""
    buffer = ctypes.create_string_buffer(size)
    size = _checked(path, function(*before, buffer, size, *after))
    return buffer.raw[:size]


def _checked(path: str, result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)
    return result

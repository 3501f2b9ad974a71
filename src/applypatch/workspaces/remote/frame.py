"""The frame round a script, and round its reply.

A script is one compound command, so a shell runs none of it until all of it has come. A reply is
base64 between two lines that hold a random token, so a login banner is passed over and a reply
that was cut off is known to be. Inside it, the token also starts each record.
"""

import binascii
import os
from typing import NamedTuple

from .shell import as_name

UTILITIES = (
    "base64 cat chmod chown head id ln mkdir mv readlink rm rmdir sha256sum sleep stat sync tail "
    "truncate"
)

# A terminal cuts long lines short, and with a quote gone, text would be read as code.
# bash reads a pipe a byte at a time, unless `cat` reads for it.
_FRAME = """\
case $- in *c*) ;; *s*) [ ! -t 0 ] || {{ echo terminal-'{token}'; exit; }};; esac
{{ case ${{BASH_VERSION:+bash}}$- in bash*s*) command -v cat >/dev/null && {{
eval "$(cat)"; exit; }};; esac; }}
{{
exec </dev/null 3>&1
set +efuC
unset CDPATH IFS
LC_ALL=C token={token} missing=
export LC_ALL
for name in {utilities}; do command -v $name >/dev/null || missing="$missing $name"; done
[ -z "$missing" ] || {{ echo "missing-$token$missing"; exit; }}
say() {{ printf '%s%s ' "$token" "$1"; shift; printf '%s\\0' "$@"; }}
echo "begin-$token"
{{
{body}
say end
}} 2>/dev/null | base64
echo "end-$token"
}}
"""
_LINE = 76  # of base64


class Record(NamedTuple):
    """What `say TAG FIELD...` printed, and whatever was printed after it."""

    tag: str
    body: bytes

    def fields(self, count: int) -> list[str]:
        return [as_name(field) for field in self._split(count)[:count]]

    def after(self, count: int) -> bytes:
        return self._split(count)[count]

    def _split(self, count: int) -> list[bytes]:
        if len(parts := self.body.split(b"\0", count)) <= count:
            raise garbled()
        return parts


class Unanswered(ConnectionError):
    """A trip brought no reply that can be used. Its script may have run, wholly or in part."""

    def __init__(self, what: str, why: str) -> None:
        super().__init__(0, what, why)


def garbled() -> Unanswered:
    return Unanswered("the workspace's reply is garbled", "something has changed it on the way")


class Frame:
    def __init__(self, body: str) -> None:
        self._token = os.urandom(8).hex()
        self.script = _FRAME.format(token=self._token, utilities=UTILITIES, body=body)

    def records(self, output: bytes, complaint: str) -> list[Record]:
        """The reply in a trip's `output`. If there is none, `complaint` may say why."""
        token = self._token.encode()
        if b"terminal-" + token in output:
            raise Unanswered("the far sh reads from a terminal", "give it none: leave out -t")
        _, begun, rest = output.partition(b"begin-" + token)
        text, ended, _ = rest.partition(b"end-" + token)
        if not begun:
            raise _silence(output, token, complaint)
        if ended:
            _, *records = _decoded(text).split(token)
            if records and records.pop() == b"end \0":
                parts = (record.partition(b" ") for record in records)
                return [Record(as_name(tag), body) for tag, _, body in parts]
        raise Unanswered("the workspace's reply was cut off", complaint or "no reason was given")


def last_words(output: bytes) -> str:
    """The end of what a command printed, which is where it says what went wrong."""
    return " ".join(output[-300:].decode(errors="replace").split())


def _silence(output: bytes, token: bytes, complaint: str) -> Unanswered:
    if missing := output.partition(b"missing-" + token)[2]:
        return Unanswered("the workspace lacks utilities", last_words(missing.splitlines()[0]))
    why = complaint or last_words(output) or "nothing came back; does the script reach sh's stdin?"
    return Unanswered("the workspace did not answer", why)


def _decoded(text: bytes) -> bytes:
    lines = text.split()
    if any(len(line) != _LINE for line in lines[:-1]):
        raise garbled()
    try:
        return binascii.a2b_base64(b"".join(lines), strict_mode=True)
    except binascii.Error:
        raise garbled() from None

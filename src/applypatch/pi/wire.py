"""The line to the shim: one JSON value a line, and one request at a time.

shim   {"method": NAME, ...arguments}
child  {"tell": NAME, "value": ...}      news, which gets no reply
child  {"ask": NAME, "value": ...}       a question, answered by one line
child  {"result": ...} or {"error": TEXT}
"""

import json
from typing import Any, BinaryIO


class HungUp(BaseException):
    """pi is gone. Like any exception, this rolls back a commit that it passes through."""


class Wire:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def receive(self) -> Any:
        line = self._incoming.readline()
        if not line.endswith(b"\n"):
            raise HungUp
        return json.loads(line)

    def send(self, **message: object) -> None:
        try:
            self._outgoing.write(json.dumps(message).encode() + b"\n")
            self._outgoing.flush()
        except OSError:
            raise HungUp from None

    def tell(self, name: str, value: object) -> None:
        self.send(tell=name, value=value)

    def ask(self, name: str, value: object) -> bool:
        self.send(ask=name, value=value)
        return self.receive() is True

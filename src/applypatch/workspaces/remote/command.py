"""Carrying a script through a command, such as `ssh host`."""

import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread
from typing import IO

from .connection import Limits, Output, too_late, too_long
from .frame import Unanswered, last_words

_BLOCK = 1 << 16
_LINGER = 1  # seconds to wait for output that something left in the background holds open


class Command:
    """Runs `COMMAND sh`. A string is split into words as a shell would, but no shell sees it."""

    def __init__(self, command: str | Sequence[str]) -> None:
        is_text = isinstance(command, str)
        words = shlex.split(command) if isinstance(command, str) else [*map(os.fspath, command)]
        if not words:
            raise ValueError("the command is empty")
        # Windows programs split their own command line, and its paths hold backslashes.
        self._argv = f"{command} sh" if is_text and os.name == "nt" else [*words, "sh"]
        self._name = words[0]

    def __call__(self, script: str, limits: Limits) -> Output:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(self._argv, 0, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise Unanswered(f"cannot run {self._name}", str(error.strerror)) from None
        try:
            return _Exchange(process, limits).run(script.encode())
        finally:
            process.kill()
            process.wait()


class _Exchange:
    """Each pipe has a thread, so none can block another, and a silent command can be given up."""

    def __init__(self, process: subprocess.Popen[bytes], limits: Limits) -> None:
        self._process, self._limits = process, limits
        self._stdout, self._stderr = bytearray(), bytearray()
        self._moved = time.monotonic()

    def run(self, script: bytes) -> Output:
        process, limits = self._process, self._limits
        writer = Thread(target=self._write, args=(process.stdin, script), daemon=True)
        reader = Thread(target=self._read, args=(process.stdout,), daemon=True)
        listener = Thread(target=self._listen, args=(process.stderr,), daemon=True)
        for thread in (writer, reader, listener):
            thread.start()
        while reader.is_alive():
            reader.join(0.1)
            silent = time.monotonic() - self._moved
            if silent > _LINGER and process.poll() is not None:
                break
            if silent > limits.seconds:
                raise too_late(limits)
        if len(self._stdout) > limits.size:
            raise too_long(limits)
        with suppress(subprocess.TimeoutExpired):
            if process.wait(_LINGER):
                listener.join(_LINGER)
        status = f"exit status {process.returncode}" if process.returncode else ""
        return Output(bytes(self._stdout), last_words(bytes(self._stderr)) or status)

    def _write(self, pipe: IO[bytes], script: bytes) -> None:
        rest = memoryview(script)
        with suppress(OSError), pipe:  # if it has stopped reading, its output tells why
            while rest:
                rest, self._moved = rest[pipe.write(rest[:_BLOCK]) :], time.monotonic()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while len(self._stdout) <= self._limits.size and (block := pipe.read(_BLOCK)):
                self._stdout += block
                self._moved = time.monotonic()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            while block := pipe.read(_BLOCK):
                self._stderr = self._stderr[-_BLOCK:] + block

"""One commit at a time in a workspace. The lock is on the folder itself, so it leaves no file."""

import os
import time

from ...values.errors import refusal
from ..local import system


class Lock:
    """Also shares the lock of each folder above, so that nested workspaces take turns."""

    def __init__(self, root: str, wait: float) -> None:
        self._root, self._wait = root, wait
        self._held: list[int] = []

    def __enter__(self) -> None:
        deadline, pause = time.monotonic() + self._wait, 0.001
        try:
            while not self._try():
                self.__exit__()
                if time.monotonic() > deadline:
                    message = (
                        f"another patch has held the workspace for {self._wait:g} s: try again"
                    )
                    raise refusal("locked", message)
                time.sleep(pause)
                pause = min(pause * 1.5, 0.02)
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        while self._held:
            os.close(self._held.pop())

    def _try(self) -> bool:
        folder = self._root
        while True:
            try:
                fd = system.try_lock(folder, shared=folder != self._root)
            except OSError:
                if folder == self._root:
                    raise
            else:
                if fd is None:
                    return False
                self._held.append(fd)
            folder = os.path.dirname(folder)
            if folder == os.path.dirname(folder):
                return True

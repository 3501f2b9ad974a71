"""Carrying a script through the caller's own function, which may be async."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import wait
from contextlib import suppress
from functools import cache
from threading import Thread

from .connection import Limits, Output, too_late, too_long
from .frame import Unanswered, last_words

_STDOUT = ("stdout", "output", "result")  # what the usual libraries call it
_WOULD_BLOCK = (
    "a Remote with an async function cannot be used from a running event loop, which it would "
    "block: call `await asyncio.to_thread(applypatch.apply, patch, remote)`"
)


class Function:
    def __init__(
        self, run: Callable[[str], object], loop: asyncio.AbstractEventLoop | None
    ) -> None:
        self._run, self._loop = run, loop or _running_loop()

    def __call__(self, script: str, limits: Limits) -> Output:
        answer = _attempt(lambda: self._run(script))
        if isinstance(answer, Awaitable):
            answer = self._awaited(answer, limits)
        output = _output(answer)
        if len(output.stdout) > limits.size:
            raise too_long(limits)
        return output

    def _awaited(self, answer: Awaitable[object], limits: Limits) -> object:
        owner = self._loop if self._loop and self._loop.is_running() else _host_loop()
        if (current := _running_loop()) and owner in (None, current):
            if isinstance(answer, Coroutine):
                answer.close()
            raise RuntimeError(_WOULD_BLOCK)

        async def run() -> object:
            return await answer

        future = asyncio.run_coroutine_threadsafe(run(), owner or _spare_loop())
        try:
            if not wait([future], limits.seconds).done:
                raise too_late(limits)
            return _attempt(future.result)
        finally:
            future.cancel()


def _attempt(run: Callable[[], object]) -> object:
    try:
        return run()
    except Exception as error:
        causes = filter(None, (error, error.__cause__))
        why = "; ".join(f"{type(cause).__name__}: {_brief(str(cause))}" for cause in causes)
        raise Unanswered("the workspace did not answer", why) from error


def _brief(text: str) -> str:
    """An error may quote the whole script."""
    return text if len(text) < 200 else f"{text[:100]} ... {text[-100:]}"


def _output(answer: object) -> Output:
    stdout = next((getattr(answer, name) for name in _STDOUT if hasattr(answer, name)), answer)
    if (data := _bytes(stdout)) is None:
        message = "a Remote's function must return the script's output, or an object with `stdout`"
        raise TypeError(f"{message}, not {type(stdout).__name__}")
    return Output(data, last_words(_bytes(getattr(answer, "stderr", None)) or b""))


def _bytes(stream: object) -> bytes | None:
    if isinstance(stream, str):
        return stream.encode(errors="replace")
    return bytes(stream) if isinstance(stream, bytes | bytearray | memoryview) else None


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _host_loop() -> asyncio.AbstractEventLoop | None:
    """The loop that started this worker thread, if anyio did it, as it does for our hosts."""
    if "anyio" in sys.modules:
        from anyio import from_thread

        with suppress(RuntimeError):
            return from_thread.run_sync(asyncio.get_running_loop)
    return None


@cache
def _spare_loop() -> asyncio.AbstractEventLoop:
    """For a program with no loop. It lasts, since a client may stay bound to the first it meets."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="applypatch-remote", daemon=True).start()
    return loop

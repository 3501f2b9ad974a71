"""Time a patch in an Agents SDK sandbox, by `Remote` and by the SDK's own `apply_patch`.

Both use the same local sandbox, with a delay added to each call of it. That flatters the SDK: its
local sandbox reads and writes in the process, while its Docker sandbox runs several commands for
each call.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from agents.editor import ApplyPatchOperation
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient

import applypatch
import inputs

TARGET = 0.25


class Distance:
    """Delays and counts a session's calls."""

    def __init__(self, session: Any, delay: float) -> None:
        self.trips, self._delay = 0, delay
        for name in ("exec", "read", "write", "mkdir", "rm"):
            setattr(session, name, self._delayed(getattr(session, name)))

    def _delayed(self, method: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        async def call(*args: Any, **options: Any) -> Any:
            self.trips += 1
            await asyncio.sleep(self._delay)
            return await method(*args, **options)

        return call


async def contest(session: Any, distance: Distance, files: int, rounds: int) -> float:
    """Prints a row, and returns our share of the SDK's time."""
    root = Path(session.state.manifest.root)
    edits = {f"src/file{n}.py": inputs.edit(130, 2, seed=n) for n in range(files)}
    patch = inputs.codex(edits)
    operations = [ApplyPatchOperation("update_file", path, e.body()) for path, e in edits.items()]
    remote = applypatch.Remote(lambda script: session.exec("sh", "-c", script, shell=False), root)
    entrants = {
        "applypatch": lambda: asyncio.to_thread(applypatch.apply, patch, remote),
        "SDK": lambda: session.apply_patch(operations),
    }
    times: dict[str, list[float]] = {name: [] for name in entrants}
    trips = {}
    (root / "src").mkdir(exist_ok=True)
    for _ in range(rounds):
        for name, run in entrants.items():
            for path, edit in edits.items():
                (root / path).write_text(edit.before)
            distance.trips, start = 0, time.perf_counter()
            await run()
            times[name].append(time.perf_counter() - start)
            trips[name] = distance.trips
            assert all((root / path).read_text() == edit.after for path, edit in edits.items())
    ours, theirs = map(statistics.median, times.values())
    cells = (f"{n} {statistics.median(times[n]) * 1000:5.0f} ms, {trips[n]:3} trips" for n in times)
    print(f"{files:3} files   {'   '.join(cells)}   ratio {ours / theirs:.2f}")
    return ours / theirs


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=50, help="milliseconds for each trip")
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    print(f"In a sandbox, with {args.delay:g} ms added to each trip (medians):")
    client = UnixLocalSandboxClient()
    session = await client.create()
    try:
        async with session:
            distance = Distance(session, args.delay / 1000)
            await contest(session, distance, 1, args.rounds)
            ratio = await contest(session, distance, 10, args.rounds)
            await contest(session, distance, 50, 1)
    finally:
        await client.delete(session)
    print(f"10 files: {'within' if ratio <= TARGET else 'OVER'} the target of {TARGET}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        asyncio.run(main())

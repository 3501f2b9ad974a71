"""The record of a commit in progress: one line of JSON, then the line `done` as its mark."""

import json
import os

from ..bounds import Bounds
from ..gate import JOURNAL
from ..local import system
from .step import Step, remove, remove_empty

FORMAT = 1
MARK = b"done\n"


def journal_path(root: str, n: int) -> str:
    """The `n`th name for a journal. Later ones are for when a foreign file has the first."""
    return os.path.join(root, f"{JOURNAL}-{n}" if n else JOURNAL)


class Journal:
    def __init__(self, path: str, name: str, steps: list[Step], prune: list[str]) -> None:
        self.path, self.id, self.steps, self.prune = path, name, steps, prune
        self._size = 0

    def write(self, bounds: Bounds) -> None:
        fd = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | system.BINARY, 0o600)
        try:
            record = {
                "format": FORMAT,
                "id": self.id,
                # No copy, archive or clone keeps these, so they tie it to this very folder.
                "inodes": [os.stat(bounds.root).st_ino, os.fstat(fd).st_ino],
                "steps": [
                    {
                        "path": bounds.key(s.path),
                        "up": len(s.between),
                        "old": s.old,
                        "new": s.new,
                    }
                    for s in self.steps
                ],
                "prune": list(map(bounds.key, self.prune)),
            }
            data = json.dumps(record).encode() + b"\n"
            self._size = len(data)
            system.write_all(fd, data)
        finally:
            os.close(fd)

    def mark_done(self) -> None:
        fd = os.open(self.path, os.O_WRONLY | os.O_APPEND | system.BINARY)
        try:
            system.write_all(fd, MARK)
        finally:
            os.close(fd)

    def unmark(self) -> None:
        """Withdraw a mark that was written but could not be made to last."""
        if self._size and os.path.getsize(self.path) > self._size:
            os.truncate(self.path, self._size)

    def folders(self) -> set[str]:
        """The folders whose entries the steps change, as far as they exist now."""
        named = {folder for step in self.steps for folder in (step.shelter, *step.between)}
        return set(filter(os.path.isdir, named))

    def clean_up(self, done: bool, sync: bool = True) -> None:
        """Remove every file of ours. The journal goes last, so that this can be done again."""
        for step in self.steps:
            remove(step.kept)
        for step in () if done else self.steps:
            remove(step.staged)
        if sync:
            system.sync(folders=self.folders())
        if done:
            remove_empty(self.prune)
        remove(self.path)

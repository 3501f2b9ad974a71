"""The record of a commit in progress: one line of JSON. Renaming it marks the commit as done."""

import time
from collections.abc import Mapping, Sequence

from ..bounds import Bounds, join
from ..gate import JOURNAL
from .actions import Action, Begin, Move, Remove, RemoveFolder, Sync
from .step import Step, folder_of

FORMAT = 2
DONE = ".done"

_NAMES = (JOURNAL, f"{JOURNAL}-1", f"{JOURNAL}-2")


def journal_paths(folder: str) -> list[str]:
    """Where a journal may be, and again with `DONE` added. Later names are used if one is taken."""
    return [join(folder, name) for name in _NAMES]


class Journal:
    def __init__(
        self,
        path: str,
        id: str,
        steps: Sequence[Step],
        prune: Sequence[str],
        cleared: Mapping[str, int],
    ) -> None:
        self.path, self.marked, self.id, self.steps = path, path + DONE, id, steps
        self.folder = folder_of(path)
        self.prune = prune
        """Folders to remove if they are left empty, from the inside out."""
        self.cleared = cleared
        """The mode of each folder that makes way for a file."""

    def begin(self, bounds: Bounds, method: str) -> Begin:
        # Written by hand, since importing `json` would slow the start of every patch.
        def key(path: str) -> str:
            return _quoted(bounds.key(path))

        steps = ", ".join(
            f'{{"path": {key(step.path)}, "up": {len(step.between)}, "old": {_quoted(step.old)}, '
            f'"new": {_quoted(step.new)}, "in_place": {str(step.in_place).lower()}}}'
            for step in self.steps
        )
        cleared = ", ".join(f"{key(path)}: {mode}" for path, mode in self.cleared.items())
        tail = (
            f'], "id": "{self.id}", "root": {_quoted(bounds.root)}, "time": {time.time():.0f}, '
            f'"method": "{method}", "steps": [{steps}], "cleared": {{{cleared}}}, '
            f'"prune": [{", ".join(map(key, self.prune))}]}}\n'
        )
        return Begin(self.path, f'{{"format": {FORMAT}, "inodes": ['.encode(), tail.encode())

    def in_order(self) -> list[Step]:
        """Deletions come first, since they may make room: a file can become a folder."""
        return sorted(self.steps, key=lambda step: step.new is not None)

    def take(self, step: Step) -> list[Action]:
        if step.old or step.path not in self.cleared:
            return step.take()
        emptied = (path for path in self.cleared if f"{path}/".startswith(f"{step.path}/"))
        return [*map(RemoveFolder, sorted(emptied, reverse=True)), *step.take()]

    def sync_folders(self) -> Sync:
        """For each folder whose entries the steps change."""
        return Sync((), {folder for s in self.steps for folder in (s.shelter, *s.between)})

    def mark(self) -> Move:
        return Move(self.path, self.marked)

    def clear_away(self) -> list[Action]:
        """What is left to remove after the mark, but for the journal itself."""
        ours = [step.kept for step in self.steps]
        ours += [step.staged for step in self.steps if step.in_place]
        return [*map(Remove, ours), *map(RemoveFolder, self.prune)]


def shelter_in_place(bounds: Bounds, path: str, journal: str) -> str:
    """Where our files go for a write in place, since the file's own folder may be closed to us.

    Outside the workspace they stay beside the file: a forged journal cannot put them there.
    """
    return folder_of(journal if bounds.holds(path) else path)


def _quoted(text: str | None) -> str:
    if text is None:
        return "null"
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    import json

    return json.dumps(text)

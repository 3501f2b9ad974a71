"""The sections of a resume, which each failure takes its answers from."""

from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import islice

from ...planning import Tree
from ...values.errors import PatchError
from ...values.patch import Kind, Operation
from .sections import Section, is_header

_MOST_TRIED = 50  # answers, as the mended path of one section


class Answers:
    """Each is taken once, and those for one file are taken in order."""

    def __init__(self, operations: Iterable[Operation], tree: Tree) -> None:
        self._tree, self._left = tree, dict(enumerate(operations))
        self.key = cache(self._key)
        self._by_file: dict[str, deque[int]] = defaultdict(deque)
        for n, operation in self._left.items():
            self._by_file[self.key(operation.path)].append(n)

    def next_for(self, path: str) -> Operation | None:
        queue = self._by_file[self.key(path)]
        return self._left[queue[0]] if queue else None

    def take(self, path: str, *kinds: Kind) -> Operation | None:
        """The next answer for a file, if it is of one of these kinds."""
        answer = self.next_for(path)
        if not (answer and answer.kind in kinds):
            return None
        return self._left.pop(self._by_file[self.key(path)].popleft())

    def skip_bare_headers(self, paths: Iterable[str]) -> None:
        """A kept file's header may have nothing under it but drops, which are read apart."""
        for path in paths:
            while (answer := self.next_for(path)) and is_header(answer) and not answer.to:
                self.take(path, answer.kind)

    def take_kin(self, section: Section) -> Operation | None:
        """An answer for another file, that is the section again with its path mended."""
        for n, answer in islice(self._left.items(), _MOST_TRIED):
            if section.is_kin(answer):
                self._by_file[self.key(answer.path)].remove(n)
                return self._left.pop(n)
        return None

    def rest(self) -> list[Operation]:
        return list(self._left.values())

    def _key(self, path: str) -> str:
        with suppress(PatchError):
            return self._tree.locate(path)
        return path

"""Working out what a patch or an undo would do. No file is changed here."""

from typing import NamedTuple

from ..planning import Plan, Planner
from ..values.errors import PatchError
from ..values.patch import Patch
from ..values.remedies import Voice
from ..workspaces.tree import GatedTree, Sights
from .turn import Turn


class Undo(NamedTuple):
    """Asks for a patch to be taken back: with no id, the latest that is not yet undone."""

    id: str | None = None


class Prepared(NamedTuple):
    """A change that is ready to be committed, or left."""

    plan: Plan
    seen: Sights
    """All that the plan rests on."""
    encoding: str | None
    undoes: str | None = None
    resumes: str | None = None


def joined(turn: Turn, patch: Patch) -> Patch:
    """The whole patch, where `patch` holds only the corrections to a kept one."""
    if not patch.resume:
        return patch
    from ..history.resume import join

    kept, tree = turn.store.kept(patch.resume), GatedTree(turn.visit)
    operations = join(kept, patch.operations, tree.bounds.base, tree.locate)
    return patch._replace(operations=tuple(operations))


def prepare_patch(turn: Turn, patch: Patch, voice: Voice, notes: bool = True) -> Prepared:
    """Without `notes`, syntax is checked only where that could refuse the patch."""
    options = turn.options
    tree = GatedTree(turn.visit, options.get("encoding"))
    tree.read_ahead(patch.paths)
    overwrite, strict = options.get("overwrite", False), options.get("strict", False)
    planner = Planner(tree, voice, overwrite=overwrite, strict=strict)
    plan = planner.plan(patch.operations)
    plan.liberties[:0] = patch.liberties
    if notes or options.get("require_syntax"):
        broken = planner.broken_files(plan)
        if broken and options.get("require_syntax"):
            raise PatchError(*broken)
        plan.notes[:0] = [f"{problem.place()}: {problem.message}" for problem in broken]
    return Prepared(plan, tree.seen, options.get("encoding"), resumes=patch.resume)


def prepare_undo(turn: Turn, undo: Undo) -> Prepared:
    from ..history.undo import pick, plan_undo

    undoes = pick(turn.store.log(), undo.id)
    body = turn.store.body(undoes)
    tree = GatedTree(turn.visit, body["encoding"])
    plan = plan_undo(tree, body)
    plan.notes.append(f"this undoes patch {undoes}")
    return Prepared(plan, tree.seen, body["encoding"], undoes=undoes)


def keep(turn: Turn, patch: Patch, error: PatchError) -> None:
    """Store the good part of a refused patch, and put its id in the refusal."""
    import os
    from contextlib import suppress

    from ..history import resume

    if kept := resume.keep(patch.operations, error.problems, turn.visit.bounds.base):
        id = patch.resume or os.urandom(4).hex()
        with suppress(OSError):  # then the whole patch must be sent again
            turn.store.keep(id, kept)
            error.resume = id

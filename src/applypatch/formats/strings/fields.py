"""The keys of an edit's arguments, under each host's spelling of them, and their values."""

import re
from collections.abc import Mapping, Set
from typing import Any, Literal

from ...values.errors import PatchError, refusal

Role = Literal[
    "path", "old", "new", "all", "count", "edits", "diff", "resume", "command",
    "file_text", "insert_line", "insert_text",
]  # fmt: skip

_SPELLINGS: dict[Role, str] = {
    "path": "path file_path file filename target_file absolute_path relative_path",
    "old": "old_string old_str old_text old_content old search",
    "new": "new_string new_str new_text new_content new replace replacement",
    "all": "replace_all allow_multiple",
    "count": "expected_replacements expected_occurrences expected_count count",
    "edits": "edits replacements",
    "diff": "diff",
    "resume": "resume",
    # Claude's text editor tool
    "command": "command",
    "file_text": "file_text",
    "insert_line": "insert_line",
    "insert_text": "insert_text",
}

# A key with one of these words in it is for a person, a log or a scheduler, and not for the edit.
_REMARKS = frozenset(
    "comment description explanation goal i instruction instructions intent justification note "
    "notes progress proposed purpose rationale reason reasoning risk summary thought title".split()
)
_HOSTS_OWN = ("modified_by_user", "wait_for_previous", "tool_call_id", "toolAction")


def is_remark(key: object, value: object) -> bool:
    """Whether it has no bearing on the edit. A remark is text: `keep_comments: true` is none."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", str(key))}
    is_worded = isinstance(value, str) and not words & {"old", "new"}
    return key in _HOSTS_OWN or (is_worded and not words.isdisjoint(_REMARKS))


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


ROLES: dict[str, Role] = {
    key: role
    for role, names in _SPELLINGS.items()
    for name in names.split()
    for key in (name, _camel(name))
}


class Fields:
    """One object's values by role. A null is as good as no key."""

    def __init__(self, value: object, where: str = "") -> None:
        self.where = where
        if not isinstance(value, (dict, Mapping)):
            raise self.refuse("expected an object with `path`, `old_string` and `new_string`")
        self.given: dict[Role, Any] = {}
        self.keys: dict[Role, str] = {}
        for key, item in value.items():
            role = ROLES.get(key)
            if item is None or (role is None and (item is False or is_remark(key, item))):
                continue
            if role is None:
                raise self.refuse(f"no argument is called `{str(key)[:80]}`")
            if self.given.setdefault(role, item) != item:
                raise self.refuse(f"`{self.keys[role]}` and `{key}` differ: send only one of them")
            self.keys[role] = key

    def expect(self, roles: Set[Role], beside: str = "old and new text") -> None:
        """Refuse what has no meaning here. Some clients fill every key with a blank."""
        if not self.given.keys() <= roles:
            for role, item in self.given.items():
                if role not in roles and item:
                    raise self.refuse(f"`{self.keys[role]}` does not go with {beside}")

    def text(self, role: Role) -> str:
        item = self.given.get(role)
        if not isinstance(item, str):
            raise self._expected(role, "a string")
        return item

    def path(self, default: str = "") -> str:
        path = self.text("path") if "path" in self.given or not default else default
        if not (path or default):
            raise self.refuse(f"`{self.keys['path']}` is empty")
        return path or default

    def number(self, role: Role, least: int) -> int:
        item: Any = self.given.get(role)
        if isinstance(item, str) and item.isascii() and item.isdigit() and len(item) < 10:
            item = int(item)
        if type(item) not in (int, float) or not (item >= least and item % 1 == 0):
            raise self._expected(role, f"a whole number, {least} or more")
        return int(item)

    def flag(self, role: Role) -> bool:
        item = self.given.get(role, False)
        if isinstance(item, str):
            item = {"true": True, "false": False}.get(item.lower())
        if not isinstance(item, bool):
            raise self._expected(role, "true or false")
        return item

    def refuse(self, message: str) -> PatchError:
        error = refusal("parse_error", f"{self.where}: {message}" if self.where else message)
        error.voice = error.voice._replace(form="edit")
        return error

    def _expected(self, role: Role, what: str) -> PatchError:
        if role in self.keys:
            return self.refuse(f"`{self.keys[role]}` must be {what}")
        return self.refuse(f"`{self._spelling(role)}` is missing: it must be {what}")

    def _spelling(self, role: Role) -> str:
        """How this sender would spell a key that it left out."""
        twin: Role = "new" if role == "old" else "old"
        if role not in ("old", "new"):
            return role
        if twin in self.keys and self.keys[twin].startswith(twin):
            return role + self.keys[twin][len(twin) :]
        return f"{role}_str" if "command" in self.given else f"{role}_string"

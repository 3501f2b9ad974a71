"""What would mend a refusal, as data, and its words for each kind of sender.

A model is never told of a flag or a marker that it has no way to send.
"""

from typing import Literal, NamedTuple

Form = Literal[
    "patch",  # markers or a unified diff
    "operation",  # one file's diff, from OpenAI's built-in tool
    "edit",  # JSON arguments with old and new text
    "blocks",  # SEARCH/REPLACE
    "editor",  # a command of Claude's text editor tool
]

RemedyCode = Literal[
    "allow",
    "create",
    "delete_first",
    "delete_unquoted",
    "name_encoding",
    "name_root",
    "raise_limit",
    "update_instead",
]


class Voice(NamedTuple):
    """What the sender of a patch is able to send next."""

    form: Form = "patch"
    flags: bool = False
    """Whether it runs the command, and so can pass options."""


class Remedy(NamedTuple):
    code: RemedyCode
    subject: str = ""
    """The path or text that the words speak of."""

    def words(self, voice: Voice) -> str:
        """Empty if there is nothing that this sender could do."""
        ways = _WORDS[self.code]
        words = ways.get("flags") if voice.flags else None
        return (words or ways.get(voice.form, ways.get("any", ""))).format(self.subject)


_WORDS: dict[RemedyCode, dict[Form | Literal["flags", "any"], str]] = {
    "allow": {"flags": "it needs --allow or approval", "any": "it needs the user's approval"},
    "create": {
        "patch": "to create it, use *** Add File:",
        "operation": "to create it, use create_file",
    },
    "delete_first": {
        "patch": "to replace it, put *** Delete File: {} before this section",
        "operation": "to replace it, send delete_file first",
    },
    "delete_unquoted": {
        "patch": "to delete it anyway, send *** Delete File: with no lines under it",
    },
    "name_encoding": {
        "flags": "name the encoding with --encoding",
        "any": "the user must set the encoding for this tool",
    },
    "name_root": {"flags": "name it with --root"},
    "raise_limit": {"flags": "--max-bytes raises it"},
    "update_instead": {"patch": "change it with *** Update File:, or choose another path"},
}

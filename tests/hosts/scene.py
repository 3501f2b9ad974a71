"""The story that every host goes through: a stale patch, its recovery block and a good retry."""

import re

from support import envelope, update

BEFORE = {"config.py": "retries = 3\ntimeout = 60\n"}
AFTER = {"config.py": "retries = 3\ntimeout = 90\n", "NOTES.md": "Waits longer.\n"}

NOTES = "*** Add File: NOTES.md\n+Waits longer.\n"
STALE_HUNK = "@@\n-timeout = 30\n+timeout = 90\n"
GOOD_HUNK = "@@\n-timeout = 60\n+timeout = 90\n"
STALE = envelope(f"{NOTES}*** Update File: config.py\n{STALE_HUNK}")
GOOD = envelope(f"{NOTES}*** Update File: config.py\n{GOOD_HUNK}")
WRAPPED = f"```\n{GOOD}```\n"  # fine, unless strict
SUCCESS = "Success. Updated the following files:\nA NOTES.md\nM config.py"

SECRET = {"secret.txt": "the word is swordfish\n"}
OUTSIDE = update("../secret.txt", "@@\n the word is swordfish\n+and more\n")
OUTSIDE_STALE = update("../secret.txt", "@@\n-the word is\n")


def hunk_from(refusal):
    """The hunk again, quoting the line that the recovery block flags."""
    (line,) = re.findall(r"(?m)^>> +\d+ \| (.*)$", refusal)
    return f"@@\n-{line}\n+timeout = 90\n"


def retry(refusal):
    """The correction alone, written from nothing but the refusal."""
    (resume,) = re.findall(r"(?m)^\*\*\* Resume: \w+$", refusal)
    return envelope(f"{resume}\n*** Update File: config.py\n{hunk_from(refusal)}")

"""A far side whose trips a test can count, change and cut."""

import subprocess

import applypatch
from support import envelope, lay, snapshot

BEFORE = {"edited": "a\nb\n", "d/e/deleted": "gone\n", "from": "moved\n", "x": "file\n"}
PATCH = envelope(
    "*** Update File: edited\n-b\n+c\n*** Delete File: d/e/deleted\n"
    "*** Move File: from -> new/to\n*** Delete File: x\n*** Add File: x/y\n+inner\n"
)


class Wire:
    """A function for `Remote`. `faults` holds, by a trip's number, what to do in its place."""

    def __init__(self, command, root, **options):
        self.command, self.faults, self.scripts, self.replies = command, {}, [], []
        self.remote = applypatch.Remote(self, root, **options)

    def __call__(self, script):
        self.scripts.append(script)
        self.replies.append(self.faults.get(len(self.scripts), self.run)(script))
        return self.replies[-1]

    def run(self, script):
        # In a session of its own, so that a script which kills its group kills nothing else.
        done = subprocess.run(
            [*self.command, "sh"],
            input=script.encode(),
            capture_output=True,
            start_new_session=True,
        )
        return done.stdout

    def go_down_after(self, trip):
        def fail(script):
            raise ConnectionResetError("the line is down")

        self.faults |= dict.fromkeys(range(trip + 1, trip + 20), fail)

    def mend(self):
        self.faults.clear()
        self.scripts.clear()


def before_each_command(code):
    """Lines that make a shell run `code` before each utility that writes."""
    names = "chmod cp ln mkdir mv rm rmdir sync truncate".split()
    return "".join(f'{name}() {{ {code}; command {name} "$@"; }}\n' for name in names)


def killed_at(step):
    return "steps_taken=0\n" + before_each_command(
        f"[ $((steps_taken += 1)) != {step} ] || kill -9 0"
    )


def old_and_new(folder):
    lay(folder, BEFORE)
    old = snapshot(folder)
    applypatch.apply(PATCH, folder)
    return old, snapshot(folder)

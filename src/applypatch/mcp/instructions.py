"""What a client puts in the model's prompt. Claude Code cuts it at 2,048 characters.

A tool's own description gives its format, so this is about using it well.
"""

INSTRUCTIONS = """\
Use apply_patch to edit, create, move and delete text files. Put the edits that belong together, \
in however many files, into one patch: it is applied whole or not at all.

- Copy a hunk's context and `-` lines whole from the file as it is now, with none skipped. A line \
or two of distinctive context is enough.
- Where lines repeat, lead with a landmark: a hunk of context alone, such as the signature of the \
enclosing function.
- Added lines need context. To append, close the hunk with `*** End of File`.
- Add never overwrites. To replace a file, delete it and add it in one patch.

When a patch is refused, no file was changed. The answer lists every failure and shows the real \
lines, with `>>` on those in question. Never send it again unchanged.

- `Near line N`: quote the lines as shown, without their numbers.
- `Candidate 1`, `Candidate 2`: add the landmark or `@@` line offered for the place you mean.
- `Already at line N`: the change is there, so leave that hunk out.
- `outside the workspace`, `hidden`, `protected`, `rejected`: tell the user. Do not write the file \
some other way.
- If the answer ends with `*** Resume: ID`, the rest is kept. Put that line after \
`*** Begin Patch` and send only the corrections, in order, each under its file's header.

After a success, read any `note:` lines; there is no need to read the files back. undo_patch takes \
back a patch by its `undo id`.
"""

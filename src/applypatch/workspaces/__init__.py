"""Where files live, and which of them a patch may touch.

`protocol` is all that the pipeline knows of a workspace. `gate` and `tree` are written once above
it, and `memory`, `local` and `remote` stand behind it.
"""

"""String edits: old text and the new text for it, as JSON or as SEARCH/REPLACE blocks.

Both are read to operations that hold replacements. A plain patch loads none of this.
"""

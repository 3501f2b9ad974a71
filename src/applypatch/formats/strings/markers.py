"""The lines that give a SEARCH/REPLACE block its shape, in Aider's, Cline's and Roo's spellings."""

import re

OPENER = re.compile(r"([ \t]*)(<{3,}|-{3,}) ?SEARCH>?\s*$")
DIVIDER = re.compile(r"([ \t]*)(={3,})\s*$")
CLOSER = re.compile(r"[ \t]*(?:>{3,}|\+{3,}) ?REPLACE>?\s*$")
HINT = re.compile(r":(start|end)_line: *(\d{1,9})\s*$")
RULE = "-------"  # under Roo's hints

_ESCAPED = re.compile(r"\\(?:<{7}|={5,9}\s*$|>{7}|-{7}|:start_line:|:end_line:)")


def unescaped(line: str) -> str:
    """A backslash makes a marker into content."""
    return line[1:] if line[:1] == "\\" and _ESCAPED.match(line) else line

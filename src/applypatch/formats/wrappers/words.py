"""A line of sh, PowerShell or cmd, cut into commands and words."""

import re
from collections.abc import Iterator

_PROMPT = re.compile(r"(?:\$|%|>|PS[^>]{0,200}>) ")
# `bash -lc '…`: the script starts inside the quote.
_INNER_SHELL = re.compile(
    r"(?i)(?:\S*/)?(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)(?:\.exe)? (?:[-/]\w+ )++['\"]?"
)
_TOKEN = re.compile(
    r"""\d?>+(?:&\d| *+[^\s;&|()]*+)|(?P<end>&&|\|\||[;&|(){}])"""
    r"""|(?:'[^']*+'|"[^"]*+"|\$\([^()]*+\)|\$\{[^{}]*+\}|\\ |[^\s;&|(){}>])++"""
)
_HERE_DOCUMENT = re.compile(
    r"""(?<![<\d])<<-?(?: *+['"\\]([\w.-]+)| *+([A-Z_][\w.-]*)|([a-z]\w*))"""
)
_LONGEST_START = 200
_LEADS_COMMAND = ("builtin", "command", "exec", "call")


def opened_input(line: str) -> str | None:
    """The closer of the here-document or here-string that `line` opens."""
    if line.endswith(("@'", '@"')):
        return line[-1] + "@"
    found = _HERE_DOCUMENT.search(line)
    return found and (found[1] or found[2] or found[3])


def opened_quote(line: str) -> str | None:
    """The quote that `line` leaves open round a script, as `bash -c "apply_patch <<'EOF'` does."""
    found = _INNER_SHELL.search(line[:_LONGEST_START])
    quote = found[0][-1] if found else ""
    return quote if quote in ("'", '"') and line.count(quote) % 2 else None


def commands(line: str) -> Iterator[list[str]]:
    """The words of each command, without redirections. A parenthesis is a command of its own."""
    for start in (_PROMPT, _INNER_SHELL):
        line = line[found.end() :] if (found := start.match(line)) else line
    words: list[str] = []
    is_fallback = False
    for token in _TOKEN.finditer(line):
        text = token[0]
        if text.startswith("#"):
            break
        if token["end"]:
            yield from [words] if words else []
            yield from [[text]] if text in "()" else []
            words, is_fallback = [], text == "||"
        elif not text.lstrip("012").startswith(">") and (words or text not in _LEADS_COMMAND):
            # What follows `||` may not run, so it does not count as a command's own name.
            words += ["||", text] if is_fallback and not words else [text]
    yield from [words] if words else []


def literal_path(word: str) -> str | None:
    """The path that a word names, or None if only a shell could tell."""
    if re.fullmatch(r"'[^']+'", word):
        return word[1:-1]
    quoted = re.fullmatch(r'"[^"]+"', word)
    path = word[1:-1] if quoted else word.replace("\\ ", " ")
    unknown = r"[$`%]" if quoted else r"""[$`%*?'"<]|^[~+-]"""
    return None if not path or re.search(unknown, path) else path

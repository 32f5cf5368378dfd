"""Gives each command its kind, from the same tables (src/knowledge/*.def) as the program."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from registry import Command

_ROW = re.compile(r'^\s*\w+\((?P<arguments>.*".*)\)', re.MULTILINE)


class Kinds:
    """Rows hold quoted globs and an upper-case kind; the first match wins."""

    def __init__(self, path: Path) -> None:
        text = re.sub(r"^\s*/\*.*?\*/", "", path.read_text(encoding="utf-8"), flags=re.S | re.M)
        self._rules: list[tuple[str, str]] = []
        for row in _ROW.finditer(text):
            kind = re.search(r"\b[A-Z][A-Z_]+\b", re.sub(r'"[^"]*"', "", row["arguments"]))
            glob = re.search(r'"([^"]*)"', row["arguments"])
            if not kind or not glob:
                raise ValueError(f"{path}: expected a glob and a kind in: {row[0].strip()}")
            self._rules += [(pattern, kind[0]) for pattern in glob[1].split()]

    def of(self, command: Command) -> str:
        """The kind as the table spells it. An unlisted alias has its target's."""
        for name in filter(None, (command.name, command.alias_of)):
            for glob, kind in self._rules:
                if fnmatchcase(name, glob):
                    return kind
        return "OTHER"

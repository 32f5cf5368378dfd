"""Reads commands from a Khronos registry (vk.xml, gl.xml, glx.xml) or a supplement."""

import re
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Param:
    declaration: str  # "const float color[4]"
    name: str

    @property
    def type(self) -> str:
        """The declaration without its name; an array reads as a pointer."""
        before, _, after = self.declaration.rpartition(self.name)
        return before.strip() + (" *" if after.strip() else "")


@dataclass(frozen=True)
class Command:
    name: str
    result: str  # "void", "const GLubyte *"
    params: tuple[Param, ...]
    alias_of: str | None = None


def _is_for(element: ElementTree.Element, api: str | None) -> bool:
    listed = element.get("api")
    return api is None or listed is None or api in listed.split(",")


def _declaration(element: ElementTree.Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _command(element: ElementTree.Element, proto: ElementTree.Element, api: str | None) -> Command:
    name = proto.findtext("name", "")
    params = tuple(
        Param(_declaration(param), param.findtext("name", ""))
        for param in element.findall("param")
        if _is_for(param, api)
    )
    alias = element.find("alias")
    result = _declaration(proto).removesuffix(name).strip()
    return Command(name, result, params, None if alias is None else alias.get("name"))


def load(path: Path) -> ElementTree.Element:
    return ElementTree.parse(path).getroot()


def read_commands(root: ElementTree.Element, api: str | None = None) -> dict[str, Command]:
    """Every command by name. An alias is a command of its own, with its target's prototype."""
    commands: dict[str, Command] = {}
    bare_aliases: dict[str, str] = {}
    for element in root.findall("commands/command"):
        if not _is_for(element, api):
            continue
        proto = element.find("proto")
        if proto is None:
            bare_aliases[element.attrib["name"]] = element.attrib["alias"]
        else:
            command = _command(element, proto, api)
            commands[command.name] = command
    for name, target in bare_aliases.items():
        while target in bare_aliases:
            target = bare_aliases[target]
        commands[name] = replace(commands[target], name=name, alias_of=target)
    return commands


def _parse_param(text: str) -> Param:
    match = re.search(r"(\w+)\s*(\[\w*\])*$", text)
    if not match:
        raise ValueError(f"parameter without a name: {text}")
    return Param(text, match[1])


def read_supplement(path: Path) -> dict[str, Command]:
    """Commands from a file of C prototypes, each ending in ";", with /* comments */."""
    text = re.sub(r"/\*.*?\*/", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    commands: dict[str, Command] = {}
    for statement in filter(None, (" ".join(part.split()) for part in text.split(";"))):
        match = re.fullmatch(r"(.*?)(\w+) ?\((.*)\)", statement)
        if not match:
            raise ValueError(f"{path}: expected a prototype, found: {statement}")
        texts = [part.strip() for part in match[3].split(",")]
        params = tuple(_parse_param(part) for part in texts if part not in ("", "void"))
        commands[match[2]] = Command(match[2], match[1].strip(), params)
    return commands

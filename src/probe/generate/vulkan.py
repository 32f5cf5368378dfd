"""Writes a row for each Vulkan command, which src/probe/vulkan turns into wrappers and tables."""

import argparse
import re
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree.ElementTree import Element

import registry
import table
import vulkan_log
from kinds import Kinds
from registry import Command

_OWNERS = {
    "VkInstance": "INSTANCE",
    "VkPhysicalDevice": "INSTANCE",
    "VkDevice": "DEVICE",
    "VkQueue": "DEVICE",
    "VkCommandBuffer": "BUFFER",
}
_EFFECTS = ("DRAW", "DISPATCH", "COPY", "OTHER_WORK", "END_PASS", "REBIND")
_TIMED_KINDS = {"COMPILE", "ACCELERATION", "ALLOCATE", "UPLOAD", "ACQUIRE"}


class Treatments:
    """Lines of treatments.txt: a treatment, then the globs that it applies to."""

    def __init__(self, path: Path) -> None:
        lines = (line.partition("#")[0].split() for line in path.read_text("utf-8").splitlines())
        self._rules = [(words[0], glob) for words in lines for glob in words[1:]]

    def find(self, command: Command, *wanted: str) -> str | None:
        """The first of these treatments that the file gives the command or its alias's target."""
        for treatment, glob in self._rules:
            if treatment in wanted and fnmatchcase(command.alias_of or command.name, glob):
                return treatment
        return None


def _commands(root: Element, header: str, supplement: dict[str, Command]) -> list[Command]:
    """The header leaves out what is disabled or needs a platform's types."""
    declared = set(re.findall(r"\*PFN_(vk\w+)\)", header))
    known = registry.read_commands(root, "vulkan")
    commands = supplement | {name: command for name, command in known.items() if name in declared}
    return table.by_name(c for c in commands.values() if c.params and c.params[0].type in _OWNERS)


def _row(command: Command, kinds: Kinds, treatments: Treatments) -> str:
    first = command.params[0]
    kind = kinds.of(command)
    hook = treatments.find(command, "HOOK", "INLINE_HOOK", "TIMING_HOOK", "LOADER")
    effect = treatments.find(command, *_EFFECTS)
    timed = kind in _TIMED_KINDS and not treatments.find(command, "FREQUENT")
    owner = _OWNERS[first.type]
    if owner == "BUFFER" and (hook or effect):
        owner = "COMMANDS"
    timing = "TIMED" if timed else "CHEAP"
    if hook in ("TIMING_HOOK", "LOADER"):
        timing = "BY_HOOK" if hook == "TIMING_HOOK" else hook
    stem = (command.alias_of or command.name).removeprefix("vk")
    body = "HOOK" if hook == "TIMING_HOOK" else hook or "FORWARD"
    return table.row(
        "FW_VK", command, kind, owner, first.name, timing, effect or "NO_WORK", body, stem)


def _logged_rows(root: Element, header: str, commands: list[Command],
                 supplement: dict[str, Command], treatments: Treatments) -> list[str]:
    def by_hand(name: str) -> bool:
        return bool(treatments.find(Command(vulkan_log.plain_name(name), "", ()), "KEPT_BY_HAND"))

    def effect(command: Command) -> str:
        return treatments.find(command, "DRAW", "DISPATCH", "COPY", "OTHER_WORK") or "NO_WORK"

    supplied = {command.name for command in commands if command is supplement.get(command.name)}
    shapes = vulkan_log.Shapes(root, header, by_hand)
    return vulkan_log.command_rows(root, commands, supplied, shapes, effect)


def _watched_row(command: Command) -> str:
    stem = vulkan_log.plain_name(command.name).removeprefix("vk")
    return table.row("FW_VK_WATCHED", command, command.params[0].name, stem)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("registry", "header", "supplement", "treatments", "kinds", "output"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    kinds, treatments = Kinds(paths.kinds), Treatments(paths.treatments)
    root, header = registry.load(paths.registry), paths.header.read_text("utf-8")
    supplement = registry.read_supplement(paths.supplement)
    commands = _commands(root, header, supplement)
    table.write(paths.output.with_name("vulkan_logged.inc"),
                _logged_rows(root, header, commands, supplement, treatments))
    # The supplement's prototypes are the same whatever the header's age.
    table.write(paths.output.with_name("vulkan_watched.inc"),
                (_watched_row(supplement.get(command.name, command)) for command in commands
                 if treatments.find(command, "WATCHED")))
    table.write(paths.output.with_name("vulkan_formats.inc"), vulkan_log.format_rows(root, header))
    table.write(paths.output, (_row(command, kinds, treatments) for command in commands))
    table.write(paths.output.with_name("vulkan_command_count.h"),
                [f"#define FW_VULKAN_COMMAND_COUNT {len(commands)}"])


if __name__ == "__main__":
    main()

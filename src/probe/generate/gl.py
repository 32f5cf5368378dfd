"""Lists the OpenGL, GLX and EGL commands and the handlers that forward them.

Commands that pass the same arguments in the same registers, and have the same hooks, share one
handler. That leaves a few hundred C functions to compile for some 3,400 commands.
"""

import argparse
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree.ElementTree import Element

import registry
import table
from kinds import Kinds
from registry import Command

# Everything else takes one integer register or stack slot, and is forwarded as a whole word.
_WIDE_TYPES = {
    "float": ("float", "GLfloat", "GLclampf"),
    "double": ("GLdouble", "GLclampd"),
    "uint64_t": ("int64_t", "uint64_t", "GLint64", "GLint64EXT", "GLuint64", "GLuint64EXT"),
}
_FIELDS = ("style", "before", "after", "always")
_NAMED_GROUPS = {"InternalFormat", "BlendingFactor", "DepthFunction"}
_ARGUMENT_REGISTERS = 6  # On x86-64.
_TIMED_KINDS = {"COMPILE", "ALLOCATE", "GPU_WAIT", "READBACK", "PRESENT", "ACQUIRE", "SUBMIT"}


@dataclass(frozen=True)
class Hook:
    patterns: tuple[str, ...]
    style: str | None
    before: str | None
    after: str | None
    always: str | None = None


def read_hooks(path: Path) -> list[Hook]:
    """Each paragraph is one hook: lines of patterns, then lines of "field: value"."""
    text = re.sub(r"^#.*\n", "", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    hooks = []
    for paragraph in text.strip().split("\n\n"):
        lines = [line.strip() for line in paragraph.strip().splitlines()]
        fields = dict(line.split(": ", 1) for line in lines if ": " in line)
        patterns = tuple(word for line in lines if ": " not in line for word in line.split())
        if not patterns or not set(fields) <= set(_FIELDS):
            raise ValueError(f"{path}: expected patterns and some of {_FIELDS} in: {paragraph}")
        hooks.append(Hook(patterns, *map(fields.get, _FIELDS)))
    return hooks


def _hook_of(command: Command, hooks: list[Hook]) -> Hook:
    for hook in hooks:
        if any(fnmatchcase(command.name, pattern) for pattern in hook.patterns):
            return hook
    return Hook((), None, None, None)


def _forwarded_type(c_type: str) -> str:
    return next((wide for wide, names in _WIDE_TYPES.items() if c_type in names), "uintptr_t")


def _argument(choices: str, command: Command) -> str:
    """The first of "a|b|0" that is a parameter of the command, or a constant."""
    names = [param.name for param in command.params]
    for choice in choices.split("|"):
        if choice in names:
            return f"a{names.index(choice)}"
        if choice.isdigit() or choice.startswith(("GL_", "EGL_")):
            return choice
    raise ValueError(f"{command.name} has no parameter {choices}")


def _hook_call(text: str | None, command: Command, first: str = "&call") -> str:
    """One C expression for "name(a, b|0)", or for several such calls."""
    calls = []
    for name, arguments in re.findall(r"(\w+)\((.*?)\)", text or ""):
        values = [_argument(choices, command) for choices in arguments.replace(",", " ").split()]
        calls.append(f"fw_gl_{name}({', '.join([first, *values])})")
    return f"({', '.join(calls) or '(void)0'})"


def _style(kind: str, hook: Hook) -> str:
    return hook.style or ("TIMED" if kind in _TIMED_KINDS else "COUNTED")


def _word_count(command: Command) -> int:
    return sum(_forwarded_type(param.type) not in ("float", "double") for param in command.params)


def _slot_place(command: Command, kind: str, hook: Hook) -> str:
    """A cheap call's handler gets its slot as one more argument, if a register is free for it."""
    cheap = _style(kind, hook) in ("COUNTED", "DRAW")
    fits = command.params and _word_count(command) < _ARGUMENT_REGISTERS
    return "IN_REGISTER" if cheap and fits else "IN_THREAD"


def _prototype(command: Command) -> tuple[str, str, str]:
    """The result's type, the parameters and the arguments, as they are forwarded."""
    types = [_forwarded_type(param.type) for param in command.params]
    parameters = ", ".join(f"{c_type} a{i}" for i, c_type in enumerate(types)) or "void"
    arguments = ", ".join(f"a{i}" for i in range(len(types)))
    return _forwarded_type(command.result), f"({parameters})", f"({arguments})"


def _handler(command: Command, kind: str, hook: Hook) -> str:
    """The arguments of FW_GL_HANDLER in handlers.c, after the name."""
    return ", ".join((_style(kind, hook), _slot_place(command, kind, hook), *_prototype(command),
                      _hook_call(hook.before, command), _hook_call(hook.after, command)))


def _write_inspectors(commands: list[Command], hooks: list[Hook], output: Path) -> None:
    inspectors: dict[str, str] = {}
    rows = []
    for index, command in enumerate(commands):
        hook = _hook_of(command, hooks)
        if not hook.patterns:
            continue
        calls = (_hook_call(text, command, "it") for text in (hook.before, hook.after, hook.always))
        body = ", ".join((hook.style or "NO_WORK", *_prototype(command), *calls))
        rows.append(f"FW_GL_INSPECTED({index}, {inspectors.setdefault(body, f'like_{index}')})")
    table.write(output / "gl_inspected.inc", rows)
    table.write(output / "gl_inspectors.inc",
                (f"FW_GL_INSPECTOR({name}, {body})" for body, name in inspectors.items()))


def _write_enums(root: Element, output: Path) -> None:
    """The names of formats, blend factors and comparisons; the shortest where a value has two."""
    names: dict[int, str] = {0: "ZERO", 1: "ONE"}
    for enum in sorted(root.findall("enums/enum"), key=lambda enum: len(enum.attrib["name"])):
        if _NAMED_GROUPS & set(enum.get("group", "").split(",")):
            names.setdefault(int(enum.attrib["value"], 0), enum.attrib["name"].removeprefix("GL_"))
    table.write(output / "gl_enums.inc",
                (f'FW_GL_ENUM({value:#x}, "{name}")' for value, name in sorted(names.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--registry", type=Path, required=True, help="the folder of gl.xml")
    parser.add_argument("--source", type=Path, required=True, help="the project's src folder")
    parser.add_argument("--output", type=Path, required=True, help="a folder")
    options = parser.parse_args()

    commands = registry.read_supplement(options.source / "probe/gl/egl_supplement.txt")
    gl, glx = (registry.load(options.registry / name) for name in ("gl.xml", "glx.xml"))
    commands |= registry.read_commands(gl) | registry.read_commands(glx)
    kinds = Kinds(options.source / "knowledge/opengl.def")
    hooks = read_hooks(options.source / "probe/gl/hooks.txt")

    handlers: dict[str, str] = {}
    rows = []
    for index, command in enumerate(table.by_name(commands.values())):
        kind = kinds.of(command)
        hook = _hook_of(command, hooks)
        body = _handler(command, kind, hook)
        handler = handlers.setdefault(body, f"fw_gl_like_{command.name}")
        register = _word_count(command) if _slot_place(command, kind, hook) == "IN_REGISTER" else -1
        plain = _style(kind, hook) == "COUNTED" and not hook.before
        rows.append(f"FW_GL_COMMAND({index}, {command.name}, {kind}, {handler}, {register}, "
                    f"{plain:d})")
    table.write(options.output / "gl_commands.inc", rows)
    table.write(options.output / "gl_command_count.h", [f"#define FW_GL_COMMAND_COUNT {len(rows)}"])
    table.write(options.output / "gl_handlers.inc",
                (f"FW_GL_HANDLER({name}, {body})" for body, name in handlers.items()))
    inspected = read_hooks(options.source / "probe/gl/inspect/inspected.txt")
    _write_inspectors(table.by_name(commands.values()), inspected, options.output)
    _write_enums(gl, options.output)


if __name__ == "__main__":
    main()

"""Writes a row for each OpenGL command that the Windows probe hooks."""

import argparse
from pathlib import Path

import registry
import table
from kinds import Kinds
from registry import Command

_FLOATS = {"GLfloat", "GLdouble", "GLclampf", "GLclampd"}
_TIMED = {"COMPILE", "GPU_WAIT", "READBACK", "ALLOCATE", "UPLOAD", "SUBMIT"}
_COUNTED = {"DRAW", "GET", "POLL", "CREATE", "MARKER"}


def _can_hook(command: Command) -> bool:
    """See struct fw_hooked."""
    in_registers = {command.result, *(param.type for param in command.params[:4])}
    return not in_registers & _FLOATS and len(command.params) <= 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("registry", "kinds", "output"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    kinds = Kinds(paths.kinds)
    rows = []
    for command in table.by_name(registry.read_commands(registry.load(paths.registry)).values()):
        kind = kinds.of(command)
        if kind in _TIMED | _COUNTED and _can_hook(command):
            handler = "timed" if kind in _TIMED else "counted"
            rows.append(f"FW_GL({command.name}, {kind}, {len(command.params)}, {handler})")
    table.write(paths.output / "gl_commands.inc", rows)
    table.write(paths.output / "gl_command_count.h",
                ["/* With the two calls that present. */",
                 f"#define FW_GL_COMMAND_COUNT {len(rows) + 2}"])


if __name__ == "__main__":
    main()

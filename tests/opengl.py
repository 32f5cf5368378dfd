"""Shared by the tests that record OpenGL programs."""

from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "programs" / "opengl"
ZINK = {"MESA_LOADER_DRIVER_OVERRIDE": "zink"}


def line_of(source, label):
    """Where `/* line: label */` stands, as the end of a location."""
    lines = (SOURCES / source).read_text().splitlines()
    number, = (n for n, text in enumerate(lines, 1) if f"/* line: {label} */" in text)
    return f"{source}:{number}"


def record(framewhy, env, *command, flags=(), **options):
    """Records into gl.fwy, and returns the finished process."""
    return framewhy.run("run", "--quiet", "-o", "gl.fwy", *flags, "--", *command, env=env,
                        timeout=40, **options)


def counts(framewhy):
    return {row["name"]: row for row in framewhy.json("calls", "gl.fwy", "--top", 0)["calls"]}

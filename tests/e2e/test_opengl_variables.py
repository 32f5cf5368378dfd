"""A library's variables that have the names of OpenGL functions stay its own."""

import sys

import pytest

LOAD = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).load_functions())"


@pytest.mark.parametrize("when", ["at start", "later"])
def test_a_loader_can_assign_to_them(framewhy, programs, when):
    library = programs / "libopengl_named_variables.so"
    preload = ["sh", "-c", 'LD_PRELOAD="$LD_PRELOAD:$0" exec "$@"', library]
    done = framewhy.run("run", "--", *(preload if when == "at start" else []), sys.executable,
                        "-c", LOAD, library)
    assert done.stdout == "1\n"

"""Records the programs in tests/programs/vulkan."""

from pathlib import Path

SOURCES = Path(__file__).parent / "programs"
VALIDATION = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
}


def record(framewhy, env, *command, flags=(), **options):
    """Returns the capture's path, and the program's stdout, where validation messages go too."""
    capture = framewhy.cwd / f"{len(list(framewhy.cwd.glob('*.fwy')))}.fwy"
    done = framewhy.run("run", "--quiet", "-o", capture, *flags, "--", *command, env=env, **options)
    return capture, done.stdout


def source_line(location):
    """The text of the line that "path/vulkan/syncs.c:12" names."""
    path, number = location.rsplit(":", 1)
    source = SOURCES.joinpath(*Path(path).parts[-2:])
    return source.read_text().splitlines()[int(number) - 1]

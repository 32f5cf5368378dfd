"""What the triage tests share: made-up GPUs and machines, and real processes to judge."""

import subprocess

HEALTHY_GPU = {
    "name": "Stand-in RTX", "sm": 97, "mem": 30, "enc": 0, "dec": 0, "used": 6000, "total": 16000,
    "temp": 66, "power_mw": 250500, "power_limit_mw": 320000, "clock": 2500, "max_clock": 3000,
    "memory_clock": 10500, "pstate": 0, "gen": 4, "max_gen": 4, "lanes": 16, "max_lanes": 16,
    "reasons": 0,
}


def nvml_readings(*gpus):
    """The stand-in library's file. Each GPU is a healthy one with changes; None removes one."""
    lines = [f"0.count {len(gpus)}", "0.driver 570.86.10", "0.cuda 12080"]
    for index, changes in enumerate(gpus):
        lines += [f"{index}.{key} {value}" for key, value in {**HEALTHY_GPU, **changes}.items()
                  if value is not None]
    return "\n".join(lines) + "\n"


def nvml_environment(programs, folder, *gpus, driver="new"):
    (folder / "nvml.txt").write_text(nvml_readings(*gpus))
    return {"LD_LIBRARY_PATH": str(programs / "nvml" / driver),
            "STAND_IN_NVML": str(folder / "nvml.txt")}


def write_tree(root, files):
    """Replaces each file at once, so that a reader never sees half of one."""
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (root / "next").write_text(f"{text}\n")
        (root / "next").replace(path)


def severities(answer, tag):
    return [finding["severity"] for finding in answer["findings"] if finding["tag"] == tag]


def alarms(answer):
    """Contention is left out, because the machine that runs the tests may well be busy."""
    return {finding["tag"] for finding in answer["findings"]
            if finding["severity"] != "info"} - {"cpu-contention"}


class Processes:
    """Starts programs that print a line once ready and end with their input."""

    def __init__(self):
        self.started = []

    def start(self, *command, **options):
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, **options)
        self.started.append(process)
        process.announced = int(process.stdout.readline())
        return process

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for process in self.started:
            process.stdin.close()
            process.stdout.close()
            process.wait(timeout=30)

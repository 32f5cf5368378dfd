#include "record/lacks.h"

#include "probe/events.h"

_Static_assert(FW_LACK_COUNT <= 32, "each is a bit of a record's flags");

static const char *const texts[FW_LACK_COUNT] = {
    [FW_LACK_SAMPLES_FORBIDDEN] =
        "Samples of running threads, once the program's seccomp filter "
        "forbade their system calls, or could not be read. Turn its sandbox off to get them.",
    [FW_LACK_SAMPLES_SMALL_STACK] =
        "Samples of a thread whose signal stack has no room for one, or "
        "whose handler switched fibers. Give sigaltstack 16 KB to get them.",
    [FW_LACK_SAMPLES_NO_TIMERS] = "Samples of some threads: the limit on pending signals "
                                  "(ulimit -i) is too low for their timers.",
    [FW_LACK_SAMPLES_SIGNAL_TAKEN] = "Samples of some threads: the program went past the C library "
                                     "to block or handle signal 33.",
    [FW_LACK_SAMPLES_VALGRIND] = "Samples of running threads: none are taken under Valgrind.",
    [FW_LACK_STACKS] =
        "Whole call stacks: a seccomp filter may forbid process_vm_readv, which copies "
        "them safely.",
    [FW_LACK_USAGE] = "Threads' CPU time and waits for a core, once the program's seccomp filter "
                      "forbade asking for them, or could not be read.",
    [FW_LACK_DESCRIPTORS] = "What each descriptor is, once the program's seccomp filter forbade "
                            "asking, or could not be read.",
    [FW_LACK_NEW_THREADS] = "Threads that began after the program's seccomp filter forbade the "
                            "system calls that set up their recording.",
    [FW_LACK_ADDRESS_SPACE] = "Some threads: the program's address space (ulimit -v, or 32 bits) "
                              "has too little room for their buffers.",
    [FW_LACK_PYTHON_VERSION] = "Python functions and lines: they need a 64-bit CPython from 3.10 "
                               "to 3.14, with the GIL.",
    [FW_LACK_LUA_VERSION] = "Lua functions and lines: this build of Lua is not one that is known.",
    [FW_LACK_CSHARP_VERSION] =
        "C# methods and lines: they need Mono 5.6 or .NET 6, or later, on x86-64. .NET also needs "
        "the variable CORECLR_NOTIFICATION_PROFILERS as `run` sets it, and diagnostics left on.",
    [FW_LACK_JAVA_VERSION] = "Java methods and lines: they need HotSpot from Java 17 to 25 on "
                             "x86-64, started by a launcher that opens libjvm.so as `java` does.",
    [FW_LACK_NODE_VERSION] = "JavaScript functions and lines: they need Node 18 to 26, on x86-64.",
    [FW_LACK_NODE_LINES] =
        "Lines in JavaScript that is warm but not fully optimised, which this V8 does not "
        "give. For those, run `node --no-maglev`.",
    [FW_LACK_JOURNAL] =
        "Some methods' names: there was no room for the list of what the runtime compiled.",
    [FW_LACK_BRIEF_ZONES] =
        "Some zones of under 50 microseconds: a thread made them faster than they "
        "could be saved, so their counts and totals are too low.",
    [FW_LACK_CUPTI_ABSENT] = "CUDA kernel and copy times: no libcupti was found. Put the folder of "
                             "the one that came with your CUDA in LD_LIBRARY_PATH.",
    [FW_LACK_CUPTI_TAKEN] =
        "CUDA kernel and copy times, once another profiler had CUPTI, which serves "
        "one at a time. Turn off torch.profiler or Nsight to get them.",
    [FW_LACK_CUPTI_FAILED] =
        "CUDA kernel and copy times: CUPTI would not start. It must be from CUDA 11 "
        "to 13, know this GPU, and be no newer than the driver.",
    [FW_LACK_PROBE] =
        "GPU times, graphics calls, page faults and who ended each wait: they cannot be seen from "
        "outside. Start the program with `framewhy run --` to get them.",
    [FW_LACK_WINDOWS_STACKS] = "The Windows code that called Wine: that needs a 64-bit program, "
                               "and an x86-64 processor and kernel with FSGSBASE.",
    [FW_LACK_WINDOWS_WAITS] = "The threads that ended Windows waits: the system calls of this Wine "
                              "were not recognised, so they were left alone.",
    [FW_LACK_ON_WINDOWS] =
        "Waits for a core, page faults, stops, scripts' functions, and counts of binds "
        "and other cheap calls outside Vulkan: Windows recordings do not have them.",
    [FW_LACK_CYCLES] = "Threads' CPU time: this system does not count it finely, so a thread that "
                       "waited for a core may seem to have worked.",
    [FW_LACK_GPU_TIME] =
        "GPU time, or some of it: Direct3D 9 and 10, Direct3D 12's copy queues and drivers without "
        "timestamps have none. PresentMon gives it for any game.",
    [FW_LACK_MARKERS12] = "The GPU time of some markers: Direct3D 12 has room for 480 in a command "
                          "list, and 4,096 in a submit.",
    [FW_LACK_PRESENT] =
        "Frames: the process has no present call that can be watched. Name a native "
        "function that it calls once a frame, with --frame-on.",
    [FW_LACK_BREAKPOINTS] = "Frames: the system gave no hardware breakpoint to count them with. A "
                            "debugger may hold them all, and some virtual machines have none.",
    [FW_LACK_LOCKED_MEMORY] = "Some threads: watching one takes 132 KB of locked memory, which ran "
                              "out. Raise `ulimit -l`, or use sudo.",
};

void fw_describe_lacks(struct fw_capture *capture, uint32_t lacks)
{
    for (int lack = 0; lack < FW_LACK_COUNT; lack++) {
        if (lacks >> lack & 1)
            fw_capture_add_missing(capture, "%s", texts[lack]);
    }
}

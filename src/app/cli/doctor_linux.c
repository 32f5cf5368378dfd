/* doctor_linux.c: tries each thing that recording needs. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/cli/doctor.h"
#include "record/hotkey.h"
#include "record/launch.h"
#include "record/proc.h"
#include "record/sources/shared.h"
#include "support/os/clock.h"
#include "support/os/environment.h"
#include "support/os/file.h"
#include "support/os/filesystem.h"
#include "support/os/library.h"
#include "support/os/path.h"

/* Gives a sleeping child up to half a second to be seen asleep. */
static bool can_see_blocked(pid_t child)
{
    struct fw_proc_block block;
    uint64_t word;
    for (int attempt = 0; attempt < 100; attempt++) {
        if (fw_proc_thread_blocked(child, child, &block) && block.system_call >= 0)
            return fw_proc_read_memory(child, block.sp, &word, sizeof word) == sizeof word;
        fw_sleep_ns(5000000);
    }
    return false;
}

static void try_probe(struct fw_doctor_checks *checks, const char *folder,
                      const struct fw_shared_memory *memory)
{
    struct fw_error err = {0};
    sigset_t mask;
    sigemptyset(&mask);
    pid_t child = fw_launch((const char *const[]){"sleep", "5", NULL}, folder, memory->address,
                            &mask, NULL, NULL, &err);
    if (child < 0) {
        fw_doctor_fail(checks, "probe", "Put the system's programs on PATH.",
                       "It could not be tried: %s.", err.message);
        return;
    }
    for (int attempt = 0; attempt < 400 && !fw_shared_status_of(memory->shared).probe_loaded;
         attempt++)
        fw_sleep_ns(5000000);
    if (fw_shared_status_of(memory->shared).probe_loaded)
        fw_doctor_pass(checks, "probe",
                       "The probe loads into programs, with no root and no perf events.");
    else
        fw_doctor_fail(
            checks, "probe",
            "Build framewhy on this machine, and keep it off file systems mounted noexec.",
            "The probe is installed, but did not load into a test program.");
    if (can_see_blocked(child))
        fw_doctor_pass(checks, "blocked-threads",
                       "Threads blocked in any system call or page fault can be seen.");
    else
        fw_doctor_fail(
            checks, "blocked-threads",
            "Set kernel.yama.ptrace_scope to 1. In a container, add the SYS_PTRACE capability.",
            "Only waits in the C library's usual calls can be seen.");
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void check_probe(struct fw_doctor_checks *checks)
{
    struct fw_error err = {0};
    struct fw_shared_memory memory = {0};
    char *folder = fw_probe_folder(&err);
    if (!folder)
        fw_doctor_fail(checks, "probe",
                       "Run make, or install the package again; keep bin and lib together.",
                       "Nothing can be recorded: %s.", err.message);
    else if (!fw_shared_open(&memory, NULL, &err))
        fw_doctor_fail(checks, "probe", "Raise those limits, or allow shmget in the sandbox.",
                       "Nothing can be recorded: %s.", err.message);
    else
        try_probe(checks, folder, &memory);
    fw_shared_close(&memory);

    if (folder && fw_probe_has_32_bit(folder))
        fw_doctor_pass(checks, "32-bit", "32-bit programs have a probe too.");
    else
        fw_doctor_fail(checks, "32-bit", "Install gcc-multilib, then run make clean and make.",
                       "32-bit programs run, but are not recorded.");
    free(folder);
}

static void check_kernel(struct fw_doctor_checks *checks)
{
    if (fw_kernel_can_sample())
        fw_doctor_pass(checks, "sampling", "Running threads are sampled on their own CPU time.");
    else
        fw_doctor_fail(
            checks, "sampling", "Use Linux " FW_FIRST_SAMPLING_KERNEL " or later.",
            "Running threads are not sampled, because this kernel could cut their sleeps short.");
    struct fw_error ignored = {0};
    char *times = fw_file_read_all("/proc/thread-self/schedstat", 4096, NULL, &ignored);
    if (times && !strstr(times, " 0 0\n"))
        fw_doctor_pass(checks, "scheduler", "Time spent waiting for a core is measured.");
    else
        fw_doctor_fail(checks, "scheduler", "Use a kernel built with CONFIG_SCHED_INFO.",
                       "Waiting for a core is seen only in threads that do not also sleep.");
    free(times);
}

static bool has_library(const char *name)
{
    struct fw_error ignored = {0};
    struct fw_library *library = fw_library_open(name, &ignored);
    fw_library_close(library);
    return library != NULL;
}

static size_t count_manifests(const char *data_folders)
{
    size_t count = 0;
    for (const char *rest = data_folders; rest && *rest;) {
        size_t length = strcspn(rest, ":");
        char *folder = fw_strndup(rest, length), *path = fw_path_join(folder, "vulkan/icd.d");
        struct fw_listing listing = {0};
        struct fw_error ignored = {0};
        fw_folder_list(path, &listing, &ignored);
        count += listing.count;
        fw_listing_free(&listing);
        free(folder);
        free(path);
        rest += length + (rest[length] == ':');
    }
    return count;
}

static void check_apis(struct fw_doctor_checks *checks)
{
    bool has_driver = fw_env_is_set("VK_ICD_FILENAMES") || fw_env_is_set("VK_DRIVER_FILES") ||
                      count_manifests("/etc:/usr/local/share:/usr/share") ||
                      count_manifests(getenv("XDG_DATA_DIRS"));
    if (!has_library("libvulkan.so.1"))
        fw_doctor_fail(checks, "vulkan", "Install libvulkan1 and the GPU's driver.",
                       "The Vulkan loader is missing.");
    else if (!has_driver)
        fw_doctor_fail(checks, "vulkan", "Install mesa-vulkan-drivers or NVIDIA's driver.",
                       "No Vulkan driver is installed.");
    else if (getenv("FRAMEWHY_NO_LAYER"))
        fw_doctor_fail(checks, "vulkan", "Unset FRAMEWHY_NO_LAYER.",
                       "FRAMEWHY_NO_LAYER turns the Vulkan layer off.");
    else
        fw_doctor_pass(checks, "vulkan", "The Vulkan loader and a driver are installed.");

    bool glx = has_library("libGL.so.1"), egl = has_library("libEGL.so.1");
    if (glx || egl)
        fw_doctor_pass(checks, "opengl", "OpenGL is installed, with %s.",
                       glx && egl ? "GLX and EGL"
                       : glx      ? "GLX"
                                  : "EGL");
    else
        fw_doctor_fail(checks, "opengl", "Install libgl1 and libegl1.",
                       "No OpenGL library is installed.");
}

static void check_display(struct fw_doctor_checks *checks)
{
    struct fw_error why = {0};
    struct fw_hotkey *hotkey = fw_hotkey_open("F12", &why);
    bool wayland = fw_env_is_set("WAYLAND_DISPLAY");
    if (hotkey || wayland)
        fw_doctor_pass(checks, "display", "Programs have %s display to draw on.",
                       wayland ? "a Wayland" : "an X");
    else
        fw_doctor_fail(checks, "display",
                       "Set DISPLAY, use xvfb-run, or record off-screen work with --frame-on.",
                       "No X or Wayland display answers.");
    static const char by_signal[] =
        "Send SIGUSR1 to framewhy instead, for example from a desktop shortcut.";
    if (!hotkey)
        fw_doctor_fail(checks, "hotkey", by_signal, "--hotkey cannot hear keys: %s.", why.message);
    else if (wayland)
        fw_doctor_fail(checks, "hotkey", by_signal,
                       "Under Wayland, --hotkey hears keys only while an X window has the focus.");
    else
        fw_doctor_pass(checks, "hotkey", "--hotkey hears keys in any window.");
    fw_hotkey_close(hotkey);
}

const char *fw_doctor_try_recording(struct fw_doctor_checks *checks)
{
    check_probe(checks);
    check_kernel(checks);
    fw_doctor_pass(checks, "symbols",
                   "C++ and Rust names are demangled. Build with -g to get source lines.");
    check_apis(checks);
    check_display(checks);
    return "run -- PROGRAM";
}

#include "system/live/counters.h"

#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "support/os/file.h"
#include "system/live/kernel_files.h"
#include "system/words.h"

/* Fields of a stat file, numbered as in proc(5). */
enum {
    PARENT = 4,
    MAJOR_FAULTS = 12,
    USER_TICKS = 14,
    SYSTEM_TICKS = 15,
    REAPED_USER_TICKS = 16,
    REAPED_SYSTEM_TICKS = 17,
    THREADS = 20,
    STARTED = 22,
    RSS_PAGES = 24,
};

struct stat_line {
    char text[1024];
    const char *name;
    char state;
    double field[RSS_PAGES + 1];
};

/* The name may hold spaces, brackets and line breaks, but nothing after it can. */
static bool parse_stat(struct stat_line *stat)
{
    char *name = strchr(stat->text, '('), *rest = strrchr(stat->text, ')');
    if (!name || !rest || !rest[1] || !rest[2])
        return false;
    *rest = '\0';
    stat->name = name + 1;
    stat->state = rest[2];
    rest += 3;
    for (int field = PARENT; field <= RSS_PAGES; field++)
        stat->field[field] = (double)strtoll(rest, &rest, 10);
    return true;
}

static bool read_stat(int64_t pid, struct stat_line *stat)
{
    fw_kernel_text(stat->text, sizeof stat->text, "/proc/%" PRId64 "/stat", pid);
    return parse_stat(stat);
}

static double seconds(double ticks)
{
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

bool fw_count_process(int64_t pid, struct fw_process_counters *counters)
{
    const double bytes_per_mib = 1024 * 1024;
    struct stat_line stat;
    /* A process whose main thread has exited shows as a zombie while its others run on. */
    if (!read_stat(pid, &stat) || (strchr("ZX", stat.state) && stat.field[THREADS] <= 1))
        return false;
    char io[512];
    fw_kernel_text(io, sizeof io, "/proc/%" PRId64 "/io", pid);
    *counters = (struct fw_process_counters){
        .started = (uint64_t)stat.field[STARTED],
        .cpu_s = seconds(stat.field[USER_TICKS] + stat.field[SYSTEM_TICKS]),
        .reaped_cpu_s = seconds(stat.field[REAPED_USER_TICKS] + stat.field[REAPED_SYSTEM_TICKS]),
        .rss_mib = stat.field[RSS_PAGES] * (double)sysconf(_SC_PAGESIZE) / bytes_per_mib,
        .read_mib = fw_kernel_field_number(io, "read_bytes") / bytes_per_mib,
        .written_mib = fw_kernel_field_number(io, "write_bytes") / bytes_per_mib,
        .major_faults = stat.field[MAJOR_FAULTS],
    };
    return true;
}

struct thread_walk {
    int64_t pid;
    fw_thread_readings *threads;
};

static void count_thread(void *context, int64_t tid)
{
    const struct thread_walk *walk = context;
    struct stat_line stat;
    fw_kernel_text(stat.text, sizeof stat.text, "/proc/%" PRId64 "/task/%" PRId64 "/stat",
                   walk->pid, tid);
    if (!parse_stat(&stat))
        return;
    struct fw_thread_counters thread = {
        .tid = tid,
        .started = (uint64_t)stat.field[STARTED],
        .cpu_s = seconds(stat.field[USER_TICKS] + stat.field[SYSTEM_TICKS]),
        .blocked = stat.state == 'D',
    };
    snprintf(thread.name, sizeof thread.name, "%s", stat.name);
    char text[128];
    const char *waited;
    fw_kernel_text(text, sizeof text, "/proc/%" PRId64 "/task/%" PRId64 "/schedstat", walk->pid,
                   tid);
    double ran_ns = fw_words_number(text, &waited);
    thread.queued_s = ran_ns > 0 ? fw_words_number(waited, NULL) / 1e9 : NAN;
    FW_PUSH(*walk->threads, thread);
}

void fw_count_threads(int64_t pid, fw_thread_readings *threads)
{
    struct thread_walk walk = {pid, threads};
    fw_kernel_each_id(count_thread, &walk, "/proc/%" PRId64 "/task", pid);
}

static void add_affinity(void *context, int64_t tid)
{
    cpu_set_t *all = context, own;
    if (sched_getaffinity((pid_t)tid, sizeof own, &own) == 0)
        CPU_OR(all, all, &own);
}

double fw_count_allowed_cores(int64_t pid)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    fw_kernel_each_id(add_affinity, &all, "/proc/%" PRId64 "/task", pid);
    return CPU_COUNT(&all) ? (double)CPU_COUNT(&all) : NAN;
}

struct parent_walk {
    const struct fw_map *earlier;
    struct fw_map *parents;
};

static void find_parent(void *context, int64_t pid)
{
    const struct parent_walk *walk = context;
    struct stat_line stat;
    int64_t parent = fw_map_get(walk->earlier, (uint64_t)pid, -1);
    if (parent < 0 && read_stat(pid, &stat))
        parent = (int64_t)stat.field[PARENT];
    if (parent >= 0)
        *fw_map_slot(walk->parents, (uint64_t)pid) = parent;
}

void fw_count_parents(const struct fw_map *earlier, struct fw_map *parents)
{
    struct parent_walk walk = {earlier, parents};
    fw_kernel_each_id(find_parent, &walk, "/proc");
}

static void read_strings(int64_t pid, const char *file, struct fw_arena *arena,
                         fw_arguments *strings)
{
    struct fw_error ignored = {0};
    size_t size = 0;
    char *words = fw_file_read_all(fw_arena_printf(arena, "/proc/%" PRId64 "/%s", pid, file),
                                   4 << 20, &size, &ignored);
    /* A program that renames itself leaves a run of NULs behind. */
    while (words && size && !words[size - 1])
        size--;
    for (size_t at = 0; words && at < size; at += strlen(words + at) + 1)
        FW_PUSH(*strings, fw_arena_text(arena, words + at, strlen(words + at)));
    free(words);
}

void fw_count_arguments(int64_t pid, struct fw_arena *arena, fw_arguments *arguments)
{
    read_strings(pid, "cmdline", arena, arguments);
}

const char *fw_count_variable(int64_t pid, struct fw_arena *arena, const char *name)
{
    fw_arguments variables = {0};
    const char *start = fw_arena_printf(arena, "%s=", name), *value = NULL;
    read_strings(pid, "environ", arena, &variables);
    FW_EACH (variable, variables)
        value = value ? value : fw_words_after(*variable, start);
    FW_RELEASE(variables);
    return value;
}

const char *fw_count_path_of(int64_t pid, struct fw_arena *arena, const char *path)
{
    return fw_arena_printf(arena, "/proc/%" PRId64 "/%s%s", pid, *path == '/' ? "root" : "cwd/",
                           path);
}

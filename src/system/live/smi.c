/* NVIDIA GPUs through nvidia-smi, where NVML cannot be loaded. Starting it is costly, so it runs
 * twice: once for all that it knows, and once in a loop of its own. */
#include <stdatomic.h>

#include "support/base/units.h"
#include "support/os/path.h"
#include "support/os/process.h"
#include "support/os/thread.h"
#include "system/live/gpus.h"
#include "system/saved/saved.h"

/* Without persistence mode, a machine with many GPUs takes some seconds to wake them. */
enum {
    TIMEOUT_S = 6
};

struct smi {
    struct fw_saved *reader;
    struct fw_os_thread *loop;
    atomic_bool stop;
    struct fw_process_result series;
};

/* Its messages come on either stream. */
static struct fw_bytes first_line(const struct fw_process_result *result)
{
    struct fw_bytes rest =
        fw_bytes_of(fw_buffer_text(result->errors.length ? &result->errors : &result->output));
    struct fw_bytes line = fw_bytes_of("it printed nothing");
    rest = fw_bytes_trim(rest);
    if (rest.length)
        fw_bytes_next_line(&rest, &line);
    line.length = line.length > 200 ? 200 : line.length;
    return line;
}

static bool read_output(struct smi *smi, const struct fw_process_result *result)
{
    struct fw_error err = {0};
    struct fw_input *in = fw_input_open_memory("nvidia-smi", fw_buffer_text(&result->output),
                                               result->output.length, &err);
    bool ok = in && fw_saved_read(smi->reader, in, &err);
    fw_input_close(in);
    return ok;
}

static void close_smi(void *self, struct fw_system_state *state)
{
    struct smi *smi = self;
    if (smi->loop) {
        atomic_store(&smi->stop, true);
        fw_os_thread_join(smi->loop);
        struct fw_bytes why = first_line(&smi->series);
        if (!read_output(smi, &smi->series))
            fw_system_add_missing(state, "GPU figures over time: nvidia-smi gave none (%.*s).",
                                  (int)why.length, why.data);
    }
    fw_process_result_release(&smi->series);
    fw_saved_close(smi->reader);
    free(smi);
}

static void *open_smi(struct fw_system_state *state)
{
    static const char *const argv[] = {"nvidia-smi", "-q", "-x", NULL};
    struct fw_process_request request = {.argv = argv, .timeout_ns = TIMEOUT_S * FW_NS_PER_S};
    struct fw_process_result result;
    struct fw_error err = {0};
    struct smi *smi = fw_alloc(1, sizeof *smi);
    smi->reader = fw_saved_open(state);
    if (!fw_process_run(&request, &result, &err)) {
        if (err.status != FW_TOOL_MISSING)
            fw_system_add_missing(state, "NVIDIA GPUs: nvidia-smi could not be run.");
    } else if (result.end == FW_PROCESS_TIMED_OUT) {
        fw_system_add_missing(state,
                              "NVIDIA GPUs: nvidia-smi timed out after %d s, as it does when the "
                              "driver hangs.",
                              TIMEOUT_S);
    } else if (!read_output(smi, &result)) {
        struct fw_bytes why = first_line(&result);
        fw_system_add_missing(state, "NVIDIA GPUs: nvidia-smi failed (%.*s).", (int)why.length,
                              why.data);
    }
    fw_process_result_release(&result);
    if (state->gpus.count)
        return smi;
    close_smi(smi, state);
    return NULL;
}

static void run_loop(void *self)
{
    /* One unknown field fails the whole query, so these are all as old as driver 390. */
    static const char query[] =
        "--query-gpu=index,utilization.gpu,utilization.memory,memory.used,temperature.gpu,pstate,"
        "power.draw,clocks.sm,clocks_throttle_reasons.active,pcie.link.gen.current,"
        "pcie.link.width.current";
    static const char *const argv[] = {"stdbuf",       "-oL", "nvidia-smi", query,
                                       "--format=csv", "-l",  "1",          NULL};
    struct smi *smi = self;
    /* Rows left in its buffer would be lost when it is ended. */
    char *stdbuf = fw_path_find_program(argv[0]);
    struct fw_process_request request = {.argv = stdbuf ? argv : argv + 2, .stop = &smi->stop};
    struct fw_error ignored = {0};
    fw_process_run(&request, &smi->series, &ignored);
    free(stdbuf);
}

static void begin_series(void *self)
{
    struct smi *smi = self;
    smi->loop = fw_os_thread_start(run_loop, smi);
}

const struct fw_gpu_source fw_gpu_source_smi = {
    .name = "nvidia-smi",
    .open = open_smi,
    .begin_series = begin_series,
    .close = close_smi,
};

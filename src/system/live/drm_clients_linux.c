#include "system/live/drm_clients.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "system/live/kernel_files.h"
#include "system/live/pace.h"
#include "system/words.h"

enum work {
    GRAPHICS,
    COMPUTE,
    ENCODE,
    DECODE,
    WORK_COUNT
};

/* amdgpu's names, then i915's and xe's. Intel's one video engine does both jobs. */
static const struct {
    const char *name;
    enum work work;
} engines[] = {
    {"gfx", GRAPHICS}, {"compute", COMPUTE}, {"enc", ENCODE},
    {"dec", DECODE},   {"render", GRAPHICS}, {"video", ENCODE},
    {"rcs", GRAPHICS}, {"ccs", COMPUTE},     {"vcs", ENCODE},
};

struct descriptor {
    int64_t pid, number;
};

struct client {
    int64_t pid;
    char address[32];
    uint64_t round; /* In which it was last seen. */
    struct {
        double busy, total;
    } counters[FW_COUNT_OF(engines)];
    double busy_pct[WORK_COUNT]; /* Since the round before; NaN at first. */
    double vram_mib;
};

struct fw_drm_clients {
    FW_ARRAY(struct descriptor) descriptors;
    FW_ARRAY(struct client) list;
    struct fw_map by_id;
    struct fw_pace search;
    int64_t searched_pid;
    uint64_t round;
};

struct fw_drm_clients *fw_drm_clients_open(void)
{
    return fw_alloc(1, sizeof(struct fw_drm_clients));
}

void fw_drm_clients_close(struct fw_drm_clients *clients)
{
    FW_RELEASE(clients->descriptors);
    FW_RELEASE(clients->list);
    fw_map_release(&clients->by_id);
    free(clients);
}

static void consider_descriptor(void *context, int64_t number)
{
    struct fw_drm_clients *clients = context;
    char path[FW_KERNEL_PATH_BYTES], target[16] = "";
    snprintf(path, sizeof path, "%s/proc/%" PRId64 "/fd/%" PRId64, fw_kernel_root(),
             clients->searched_pid, number);
    if (readlink(path, target, sizeof target - 1) > 0 && fw_words_after(target, "/dev/dri/"))
        FW_PUSH(clients->descriptors, (struct descriptor){clients->searched_pid, number});
}

static void search_process(void *context, int64_t pid)
{
    ((struct fw_drm_clients *)context)->searched_pid = pid;
    fw_kernel_each_id(consider_descriptor, context, "%s/proc/%" PRId64 "/fd", fw_kernel_root(),
                      pid);
}

static double engine_field(const char *text, const char *prefix, const char *engine)
{
    char key[64];
    snprintf(key, sizeof key, "%s%s", prefix, engine);
    return fw_kernel_field_number(text, key);
}

static void read_engines(struct client *client, const char *text)
{
    double now_ns = (double)fw_clock_ns();
    for (int work = 0; work < WORK_COUNT; work++)
        client->busy_pct[work] = NAN;
    for (size_t i = 0; i < FW_COUNT_OF(engines); i++) {
        const char *name = engines[i].name;
        double busy = engine_field(text, "drm-engine-", name), total = now_ns;
        if (isnan(busy)) {
            busy = engine_field(text, "drm-cycles-", name);
            total = engine_field(text, "drm-total-cycles-", name);
        }
        if (isnan(busy + total))
            continue;
        /* A counter may step back for a while; the kernel asks readers to keep the larger. */
        busy = fmax(busy, client->counters[i].busy);
        double capacity = fmax(engine_field(text, "drm-engine-capacity-", name), 1);
        double elapsed = total - client->counters[i].total;
        if (client->counters[i].total > 0 && elapsed > 0)
            client->busy_pct[engines[i].work] =
                fmin(100 * (busy - client->counters[i].busy) / elapsed / capacity, 100);
        client->counters[i].busy = busy;
        client->counters[i].total = total;
    }
}

static double vram_mib(const char *text)
{
    static const char *const keys[] = {"drm-memory-vram", "drm-total-vram", "drm-total-local0",
                                       "drm-total-vram0"};
    for (size_t i = 0; i < FW_COUNT_OF(keys); i++) {
        const char *value = fw_kernel_field(text, keys[i]);
        if (value)
            return fw_words_mib(value, 1.0 / (1024 * 1024));
    }
    return NAN;
}

static void read_descriptor(struct fw_drm_clients *clients, const struct descriptor *descriptor)
{
    char text[4096];
    fw_kernel_text(text, sizeof text, "%s/proc/%" PRId64 "/fdinfo/%" PRId64, fw_kernel_root(),
                   descriptor->pid, descriptor->number);
    const char *address = fw_kernel_field(text, "drm-pdev");
    const char *id = fw_kernel_field(text, "drm-client-id");
    if (!address || !id)
        return;
    size_t length = strcspn(address, "\n");
    int64_t *number =
        fw_map_slot(&clients->by_id, fw_hash_mix(fw_hash_bytes(address, length),
                                                 fw_hash_bytes(id, strcspn(id, "\n"))));
    if (!*number) {
        FW_PUSH(clients->list, (struct client){0});
        *number = (int64_t)clients->list.count;
    }
    struct client *client = &clients->list.items[*number - 1];
    /* Descriptors get duplicated and inherited. A launcher or login manager has the lower PID. */
    client->pid = fw_max_i64(client->pid, descriptor->pid);
    if (client->round == clients->round)
        return;
    client->round = clients->round;
    snprintf(client->address, sizeof client->address, "%.*s", (int)length, address);
    client->vram_mib = vram_mib(text);
    read_engines(client, text);
}

void fw_drm_clients_read(struct fw_drm_clients *clients)
{
    if (fw_pace_due(&clients->search)) {
        clients->descriptors.count = 0;
        fw_kernel_each_id(search_process, clients, "%s/proc", fw_kernel_root());
        fw_pace_done(&clients->search);
    }
    clients->round++;
    FW_EACH (descriptor, clients->descriptors)
        read_descriptor(clients, descriptor);
}

/* Unknown figures add nothing, but leave a sum of none unknown. */
static void add_known(double *sum, double figure)
{
    if (!isnan(figure))
        *sum = fmax(*sum, 0) + figure;
}

static void add_client(struct client *sum, const struct client *client)
{
    for (int work = 0; work < WORK_COUNT; work++)
        add_known(&sum->busy_pct[work], client->busy_pct[work]);
    add_known(&sum->vram_mib, client->vram_mib);
}

static int by_pid(const void *left, const void *right)
{
    return FW_COMPARE(((const struct client *)left)->pid, ((const struct client *)right)->pid);
}

static void report_process(const struct client *sum, struct fw_gpu_client *process)
{
    const double *pct = sum->busy_pct;
    process->vram_mib = fmax(process->vram_mib, sum->vram_mib);
    process->graphics |= pct[GRAPHICS] > 0;
    if (!isnan(fmax(pct[GRAPHICS], pct[COMPUTE])))
        fw_gpu_client_add_load(process, fmax(pct[GRAPHICS], pct[COMPUTE]),
                               fmax(pct[ENCODE], pct[DECODE]));
}

static void fill(struct fw_gpu_sample *sample, enum fw_gpu_metric metric, double value, double most)
{
    if (isnan(sample->value[metric]))
        fw_gpu_sample_set(sample, metric, value > most ? most : value);
}

void fw_drm_clients_report(const struct fw_drm_clients *clients, const char *address, int gpu,
                           struct fw_system_state *state, struct fw_gpu_sample *sample)
{
    const struct client nothing = {.busy_pct = {NAN, NAN, NAN, NAN}, .vram_mib = NAN};
    FW_ARRAY(struct client) present = {0};
    FW_EACH (client, clients->list) {
        if (client->round == clients->round && strcmp(client->address, address) == 0)
            FW_PUSH(present, *client);
    }
    FW_SORT(present, by_pid);
    struct client all = nothing, process = nothing;
    FW_EACH (client, present) {
        add_client(&all, client);
        add_client(&process, client);
        if (client + 1 == present.items + present.count || client[1].pid != client->pid) {
            report_process(&process, fw_system_client(state, gpu, client->pid));
            process = nothing;
        }
    }
    FW_RELEASE(present);
    fill(sample, FW_GPU_SM_PCT, fmax(all.busy_pct[GRAPHICS], all.busy_pct[COMPUTE]), 100);
    fill(sample, FW_GPU_ENCODER_PCT, all.busy_pct[ENCODE], 100);
    fill(sample, FW_GPU_DECODER_PCT, all.busy_pct[DECODE], 100);
    fill(sample, FW_GPU_VRAM_USED_MIB, all.vram_mib, INFINITY);
}

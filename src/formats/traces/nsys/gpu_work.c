/* What the GPU did, joined to the calls that asked for it. */
#include <inttypes.h>

#include "formats/traces/nsys/reader.h"

struct work_table {
    enum fw_nsys_api api;
    const char *name;
    uint16_t flags;
    const char *title;  /* For rows that have no name. */
    int64_t only_class; /* 0 for all. */
};

static const struct work_table tables[] = {
    {FW_NSYS_VULKAN, "VULKAN_WORKLOAD"},
    {FW_NSYS_DIRECT3D12, "DX12_WORKLOAD"},
    {FW_NSYS_OPENGL, "OPENGL_WORKLOAD"},
    {FW_NSYS_OPENGL, "KHR_DEBUG_EVENTS", .only_class = FW_NSYS_KHR_DEBUG_ON_GPU},
    {FW_NSYS_CUDA, "CUPTI_ACTIVITY_KIND_KERNEL", FW_GPU_PASS | FW_GPU_COMPUTE, "kernel"},
    {FW_NSYS_CUDA, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", FW_GPU_PASS | FW_GPU_COMPUTE, "CUDA graph"},
    {FW_NSYS_CUDA, "CUPTI_ACTIVITY_KIND_MEMCPY", FW_GPU_PASS | FW_GPU_TRANSFER, "Memcpy"},
    {FW_NSYS_CUDA, "CUPTI_ACTIVITY_KIND_MEMSET", FW_GPU_PASS | FW_GPU_TRANSFER, "Memset"},
};

enum {
    /* How many calls may share or cover one correlation id. */
    max_candidates = 16
};

struct work_reader {
    struct fw_nsys_reader *reader;
    const struct work_table *table;
    uint64_t ownerless;
};

static int compare_submitters(const void *left, const void *right)
{
    const struct fw_nsys_submitter *a = left, *b = right;
    return a->process != b->process ? FW_COMPARE(a->process, b->process)
                                    : FW_COMPARE(a->first_id, b->first_id);
}

/* Direct3D 12 counts ids for each queue. */
static int fitness(const struct fw_nsys_submitter *call, const struct fw_nsys_row *row)
{
    if (call->last_id < row->correlationId || call->start_ns >= row->end)
        return 0;
    return 1 + call->submits + 2 * (call->queue == row->longContextId);
}

static const struct fw_nsys_submitter *
find_submitter(const struct fw_nsys_reader *reader, uint32_t process, const struct fw_nsys_row *row)
{
    const struct fw_nsys_submitter *calls = reader->submitters.items, *best = NULL;
    struct fw_nsys_submitter key = {.process = process, .first_id = row->correlationId};
    size_t low =
        fw_first_after(&key, calls, reader->submitters.count, sizeof key, compare_submitters);
    int best_fitness = 0;
    for (int looked = 0; low > 0 && looked < max_candidates; looked++) {
        const struct fw_nsys_submitter *call = &calls[--low];
        if (call->process == process && fitness(call, row) > best_fitness) {
            best = call;
            best_fitness = fitness(call, row);
        }
    }
    return best;
}

/* A row that names no process belongs to the only one that used the API. */
static uint32_t owner_of(struct fw_nsys_reader *reader, const struct fw_nsys_row *row)
{
    int64_t global_id = row->globalPid ? row->globalPid : row->globalTid;
    if (global_id)
        return fw_nsys_process(reader, global_id);
    size_t count = reader->submitters.count;
    if (count && reader->submitters.items[0].process == reader->submitters.items[count - 1].process)
        return reader->submitters.items[0].process;
    return reader->trace.processes.count == 1 ? 0 : FW_NO_PROCESS;
}

static uint32_t queue_of(struct work_reader *r, uint32_t process, const struct fw_nsys_row *row)
{
    struct fw_trace *trace = &r->reader->trace;
    enum fw_nsys_api api = r->table->api;
    if (api == FW_NSYS_CUDA)
        return fw_trace_queue(
            trace, process,
            fw_hash_mix(fw_hash_mix(api, (uint64_t)row->deviceId), (uint64_t)row->streamId),
            "GPU %" PRId64 " stream %" PRId64, row->deviceId, row->streamId);
    /* Each table has one of these. Debug groups do not name their GPU. */
    uint64_t context = (uint64_t)(row->longContextId | row->contextId | row->context);
    int64_t gpu = api == FW_NSYS_OPENGL ? 0 : row->gpu;
    return fw_trace_queue(trace, process, fw_hash_mix(fw_hash_mix(api, (uint64_t)gpu), context),
                          "GPU %" PRId64 " %s %" PRIu64, gpu,
                          api == FW_NSYS_OPENGL ? "context" : "queue", context);
}

static const char *title_of(const struct work_table *table, const struct fw_nsys_row *row)
{
    static const char *const copies[] = {[1] = "Memcpy host to device",
                                         [2] = "Memcpy device to host",
                                         [8] = "Memcpy device to device",
                                         [10] = "Memcpy peer to peer"};
    bool known = row->copyKind >= 0 && (size_t)row->copyKind < FW_COUNT_OF(copies);
    return known && copies[row->copyKind] ? copies[row->copyKind] : table->title;
}

static fw_str name_of(struct work_reader *r, const struct fw_nsys_row *row)
{
    if (FW_NSYS_HAS(row, shortName))
        return fw_nsys_string(r->reader->database, row->shortName);
    if (FW_NSYS_HAS(row, nameId))
        return fw_nsys_string(r->reader->database, row->nameId);
    return fw_intern_text(&r->reader->trace.capture->strings, title_of(r->table, row));
}

static void add_work(void *context, const struct fw_nsys_row *row)
{
    struct work_reader *r = context;
    struct fw_nsys_reader *reader = r->reader;
    if (!FW_NSYS_HAS(row, end) || row->end <= row->start ||
        (r->table->only_class && row->eventClass != r->table->only_class))
        return;
    uint32_t process = owner_of(reader, row);
    if (process == FW_NO_PROCESS) {
        r->ownerless++;
        return;
    }
    fw_str label = FW_NSYS_HAS(row, textId) ? fw_nsys_string(reader->database, row->textId) : 0;
    struct fw_gpu_span work = {.start_ns = row->start,
                               .end_ns = row->end,
                               .submit_ns = row->start,
                               .name = label ? label : name_of(r, row),
                               .queue = queue_of(r, process, row),
                               .flags = label ? FW_GPU_LABEL | FW_GPU_MARKER : r->table->flags,
                               .depth = label != 0};
    /* A label may have been recorded long before, in a command buffer that is used again. */
    const struct fw_nsys_submitter *call =
        row->correlationId ? find_submitter(reader, process, row) : NULL;
    if (call && (!label || call->submits || r->table->api == FW_NSYS_OPENGL))
        work.submit_ns = fw_trace_submit_ns(call->start_ns);
    FW_PUSH(reader->trace.capture->timeline.gpu_spans, work);
}

void fw_nsys_read_gpu_work(struct fw_nsys_reader *reader, enum fw_nsys_api api)
{
    FW_SORT(reader->submitters, compare_submitters);
    for (size_t i = 0; i < FW_COUNT_OF(tables); i++) {
        struct work_reader r = {reader, &tables[i]};
        if (tables[i].api == api)
            fw_nsys_scan(reader->database, tables[i].name,
                         FW_NSYS_BIT(start) | (tables[i].only_class ? 0 : FW_NSYS_BIT(end)),
                         add_work, &r);
        if (r.ownerless)
            fw_capture_add_warning(reader->trace.capture, FW_WARNING_LEFT_OUT,
                                   "%s: left out rows of %s that name no process: %" PRIu64 ".",
                                   reader->trace.path, tables[i].name, r.ownerless);
    }
}

/* The ranges that the program named on the CPU, and those of the profiler's own work. */
#include "formats/traces/nsys/reader.h"

enum nvtx_type {
    nvtx_mark = 34,
    nvtx_thread_name = 39,
    nvtx_push_pop = 59,
    nvtx_start_end = 60,
};

/* NULL on failure. The result holds until the next span is added. */
static struct fw_span *add_zone(struct fw_nsys_reader *reader, const struct fw_nsys_row *row,
                                fw_str name)
{
    struct fw_timeline *timeline = &reader->trace.capture->timeline;
    uint32_t thread = fw_nsys_thread(reader, row->globalTid);
    if (thread == FW_NO_THREAD)
        return NULL;
    int64_t end_ns = FW_NSYS_HAS(row, end) ? fw_max_i64(row->start, row->end) : row->start;
    FW_PUSH(timeline->spans, fw_trace_zone(&reader->trace, thread, name, row->start, end_ns));
    return &timeline->spans.items[timeline->spans.count - 1];
}

static fw_str label_of(struct fw_nsys_reader *reader, const struct fw_nsys_row *row)
{
    if (row->words.length)
        return fw_intern(&reader->trace.capture->strings, row->words.data, row->words.length);
    return FW_NSYS_HAS(row, textId) ? fw_nsys_string(reader->database, row->textId) : 0;
}

static void add_nvtx(void *context, const struct fw_nsys_row *row)
{
    struct fw_nsys_reader *reader = context;
    bool is_range = row->eventType == nvtx_push_pop || row->eventType == nvtx_start_end;
    if (row->eventType == nvtx_thread_name) {
        uint32_t thread = fw_nsys_thread(reader, row->globalTid);
        if (thread != FW_NO_THREAD)
            reader->trace.capture->threads.items[thread].name = label_of(reader, row);
        return;
    }
    if (!is_range && row->eventType != nvtx_mark)
        return;
    struct fw_span *span = add_zone(reader, row, label_of(reader, row));
    if (span && is_range && (!FW_NSYS_HAS(row, end) || row->end < row->start))
        span->flags |= FW_SPAN_UNFINISHED;
    /* A range that ends on another thread does not say what this one was doing. */
    if (span && row->endGlobalTid && row->endGlobalTid != row->globalTid)
        span->flags |= FW_SPAN_WRAPPER;
}

static void add_marker(void *context, const struct fw_nsys_row *row)
{
    if (FW_NSYS_HAS(row, textId))
        add_zone(context, row, label_of(context, row));
}

static void add_debug_group(void *context, const struct fw_nsys_row *row)
{
    if (row->eventClass != FW_NSYS_KHR_DEBUG_ON_GPU)
        add_marker(context, row);
}

void fw_nsys_read_zones(struct fw_nsys_reader *reader)
{
    static const char *const markers[] = {"VULKAN_DEBUG_API", "D3D11_PIX_DEBUG_API",
                                          "D3D12_PIX_DEBUG_API"};
    fw_nsys_scan(reader->database, "NVTX_EVENTS", FW_NSYS_ON_A_THREAD | FW_NSYS_BIT(eventType),
                 add_nvtx, reader);
    for (size_t i = 0; i < FW_COUNT_OF(markers); i++)
        fw_nsys_scan(reader->database, markers[i], FW_NSYS_ON_A_THREAD, add_marker, reader);
    fw_nsys_scan(reader->database, "KHR_DEBUG_EVENTS", FW_NSYS_ON_A_THREAD, add_debug_group,
                 reader);
}

static struct fw_span *add_overhead(struct fw_nsys_reader *reader, const struct fw_nsys_row *row)
{
    if (row->end <= row->start || !fw_nsys_is_traced(reader, row->globalTid))
        return NULL;
    struct fw_span *span = add_zone(reader, row, fw_nsys_string(reader->database, row->nameId));
    if (span) {
        span->kind = FW_CALL_ZONE;
        span->flags = FW_SPAN_PROFILER;
    }
    return span;
}

static void add_profiler_overhead(void *context, const struct fw_nsys_row *row)
{
    add_overhead(context, row);
}

/* Not all of this is the profiler's: CUDA reports here what it does inside a call. */
static void add_cuda_overhead(void *context, const struct fw_nsys_row *row)
{
    struct fw_nsys_reader *reader = context;
    struct fw_span *span = add_overhead(reader, row);
    if (!span || !span->name)
        return;
    struct fw_bytes name = fw_bytes_of(fw_capture_text(reader->trace.capture, span->name));
    if (fw_bytes_find(name, "Loading") || fw_bytes_find(name, "JIT") ||
        fw_bytes_find(name, "Compiler")) {
        span->kind = FW_CALL_COMPILE;
        span->flags = 0;
    } else if (fw_bytes_find(name, "Command Buffer Full")) {
        span->kind = FW_CALL_GPU_WAIT;
        span->flags = FW_SPAN_GPU_WAIT;
    }
}

void fw_nsys_read_overhead(struct fw_nsys_reader *reader)
{
    uint64_t required = FW_NSYS_BIT(start) | FW_NSYS_BIT(end) | FW_NSYS_BIT(nameId);
    fw_nsys_scan(reader->database, "PROFILER_OVERHEAD", required, add_profiler_overhead, reader);
    fw_nsys_scan(reader->database, "CUPTI_ACTIVITY_KIND_OVERHEAD", required, add_cuda_overhead,
                 reader);
}

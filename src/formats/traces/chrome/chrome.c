/* Chrome trace-event JSON. */
#include <inttypes.h>

#include "formats/traces/chrome/clock_check.h"
#include "formats/traces/chrome/event.h"
#include "formats/traces/chrome/exported.h"
#include "formats/traces/chrome/launches.h"
#include "formats/traces/pairs.h"
#include "knowledge/zones.h"
#include "support/base/limits.h"
#include "support/base/numbers.h"
#include "support/base/plural.h"

enum fault {
    fault_no_phase,
    fault_no_start,
    fault_no_length,
    fault_count,
};

static const char *const fault_texts[fault_count] = {
    [fault_no_phase] = "objects without a `ph`",
    [fault_no_start] = "events whose `ts` is missing or is no time",
    [fault_no_length] = "X events whose `dur` is missing, negative or no time",
};

struct reader {
    struct fw_trace trace;
    fw_zone_edges edges, async_edges;
    struct fw_map async_ids;         /* Each is a track of async_edges, from 1. */
    FW_ARRAY(uint32_t) async_owners; /* Their processes. */
    struct fw_script_data scripts;
    fw_clock_check clock;
    FW_ARRAY(struct fw_chrome_call) calls;
    FW_ARRAY(int64_t) correlations; /* One for each GPU span. */
    struct fw_buffer scratch;
    struct {
        uint64_t count, first_line;
    } faults[fault_count];

    /* The track of the last event, which is usually that of the next. */
    uint64_t pid_key, tid_key;
    uint32_t thread;

    int64_t first_ns, last_ns;
    uint64_t timed, rounded;
    int64_t children_first; /* How much more often a child is written before its parent. */
};

static bool probe_chrome(struct fw_bytes head)
{
    static const char *const keys[] = {
        "\"traceEvents\"", "\"ph\"",        "\"displayTimeUnit\"",  "\"deviceProperties\"",
        "\"stackFrames\"", "\"otherData\"", "\"systemTraceEvents\""};
    head = fw_bytes_trim(head);
    if (!head.length || (head.data[0] != '[' && head.data[0] != '{'))
        return false;
    for (size_t i = 0; i < FW_COUNT_OF(keys); i++)
        if (strstr(head.data, keys[i]))
            return true;
    /* The first event's name can fill the head, and so can the metadata that DevTools puts first.
     */
    return head.length >= FW_INPUT_HEAD_BYTES / 2 &&
           fw_bytes_find((struct fw_bytes){head.data, 32},
                         head.data[0] == '[' ? "\"name\"" : "\"metadata\"");
}

static uint64_t key_of(struct fw_chrome_id id)
{
    return id.name ? UINT64_C(1) << 63 | id.name : (uint64_t)id.number;
}

static uint32_t process_of(struct reader *r, const struct fw_chrome_event *event)
{
    uint32_t process = fw_trace_process(&r->trace, key_of(event->pid), event->pid.number);
    struct fw_trace_process *own = &r->trace.processes.items[process];
    own->name = own->name ? own->name : event->pid.name;
    return process;
}

static uint32_t thread_of(struct reader *r, const struct fw_chrome_event *event,
                          struct fw_error *err)
{
    if (r->thread != FW_NO_THREAD && r->pid_key == key_of(event->pid) &&
        r->tid_key == key_of(event->tid))
        return r->thread;
    r->pid_key = key_of(event->pid);
    r->tid_key = key_of(event->tid);
    /* A named thread has no id, so it is given one that no other has. */
    int64_t tid = event->tid.name ? -(int64_t)r->trace.thread_owners.count - 1 : event->tid.number;
    r->thread = fw_trace_thread(&r->trace, process_of(r, event), r->tid_key, tid, err);
    if (r->thread != FW_NO_THREAD && !r->trace.capture->threads.items[r->thread].name)
        r->trace.capture->threads.items[r->thread].name = event->tid.name;
    return r->thread;
}

static bool add_metadata(struct reader *r, const struct fw_chrome_event *event,
                         const struct fw_chrome_args *args, struct fw_error *err)
{
    struct fw_capture *capture = r->trace.capture;
    const char *what = fw_capture_text(capture, event->name);
    if (!what || !args->name.length)
        return true;
    struct fw_bytes text = fw_bytes_trim((struct fw_bytes){args->name.data, args->name.length});
    fw_str name = fw_intern(&capture->strings, text.data, text.length);
    if (strcmp(what, "process_name") == 0) {
        uint32_t process = process_of(r, event);
        r->trace.processes.items[process].name = name;
    } else if (strcmp(what, "thread_name") == 0) {
        if (thread_of(r, event, err) == FW_NO_THREAD)
            return false;
        capture->threads.items[r->thread].name = name;
    }
    return true;
}

static void add_counters(struct reader *r, const struct fw_chrome_event *event,
                         const struct fw_chrome_args *args)
{
    struct fw_capture *capture = r->trace.capture;
    const char *name = event->name ? fw_capture_text(capture, event->name) : "";
    for (size_t at = 0; at < args->numbers.length;) {
        const char *key = args->numbers.data + at, *value = key + strlen(key) + 1;
        at += strlen(key) + strlen(value) + 2;
        struct fw_counter_point point = {event->start_ns};
        if (!fw_parse_double(value, strlen(value), &point.value))
            continue;
        bool plain = strcmp(key, "value") == 0 || strcmp(key, name) == 0;
        fw_buffer_truncate(&r->scratch, 0);
        fw_buffer_printf(&r->scratch, "%.200s", name);
        if (args->id.length)
            fw_buffer_printf(&r->scratch, "[%.60s]", args->id.data);
        if (!plain)
            fw_buffer_printf(&r->scratch, " %.200s", key);
        fw_trace_add_point(&r->trace, process_of(r, event), FW_COUNTER_OTHER,
                           fw_intern(&capture->strings, r->scratch.data, r->scratch.length), point);
    }
}

/* Other writers use "kernel" for work on the CPU. PyTorch's GPU work has a correlation. */
static uint16_t gpu_flags_of(const struct fw_chrome_event *event)
{
    if (event->category == FW_CHROME_GPU_LABEL)
        return FW_GPU_LABEL | FW_GPU_MARKER;
    if (event->category == FW_CHROME_KERNEL && event->correlation)
        return FW_GPU_PASS | FW_GPU_COMPUTE;
    return event->category == FW_CHROME_GPU_COPY && event->correlation
               ? FW_GPU_PASS | FW_GPU_TRANSFER
               : 0;
}

static void add_gpu_span(struct reader *r, const struct fw_chrome_event *event, uint16_t flags)
{
    uint32_t queue =
        fw_trace_queue(&r->trace, process_of(r, event), key_of(event->tid),
                       "GPU %" PRId64 " stream %" PRId64, event->pid.number, event->tid.number);
    /* Each step has a name of its own, which would make each a pass. */
    struct fw_strings *strings = &r->trace.capture->strings;
    bool is_step = (flags & FW_GPU_LABEL) && event->name &&
                   fw_loop_zone_of(fw_string(strings, event->name)) == FW_LOOP_PROFILER_STEP;
    fw_str name = is_step ? fw_intern_text(strings, "ProfilerStep") : event->name;
    FW_PUSH(r->trace.capture->timeline.gpu_spans,
            (struct fw_gpu_span){event->start_ns, event->start_ns + event->length_ns,
                                 event->start_ns, name, queue, flags,
                                 .depth = !(flags & FW_GPU_LABEL)});
    FW_PUSH(r->correlations, event->correlation);
}

static void note_nesting(struct reader *r, const struct fw_span *span)
{
    const struct fw_timeline *timeline = &r->trace.capture->timeline;
    if (!timeline->spans.count)
        return;
    const struct fw_span *before = &timeline->spans.items[timeline->spans.count - 1];
    if (before->thread == span->thread)
        r->children_first +=
            (span->start_ns <= before->start_ns && span->end_ns >= before->end_ns) -
            (span->start_ns >= before->start_ns && span->end_ns <= before->end_ns);
}

static bool add_to_thread(struct reader *r, const struct fw_chrome_event *event,
                          struct fw_error *err)
{
    uint32_t thread = thread_of(r, event, err);
    if (thread == FW_NO_THREAD)
        return false;
    fw_stack stack = event->file
                         ? fw_trace_source_line(&r->trace, event->name, event->file, event->line)
                         : fw_script_data_callee(&r->scripts);
    int64_t end_ns = event->start_ns + (event->phase == 'X' ? event->length_ns : 0);
    if (event->phase == 'B' || event->phase == 'X')
        fw_clock_check_add(&r->clock, event->name, thread, event->start_ns, end_ns);
    if (event->phase == 'B' || event->phase == 'E') {
        FW_PUSH(r->edges, (struct fw_zone_edge){event->start_ns, event->name, stack, thread,
                                                event->phase == 'B'});
        return true;
    }
    struct fw_span span = fw_trace_span(&r->trace, thread, event->name, event->start_ns, end_ns,
                                        event->category != FW_CHROME_API_CALL);
    span.stack = stack;
    note_nesting(r, &span);
    FW_PUSH(r->trace.capture->timeline.spans, span);
    if (event->correlation)
        FW_PUSH(r->calls, (struct fw_chrome_call){event->correlation, event->start_ns,
                                                  r->trace.thread_owners.items[thread]});
    return true;
}

static uint64_t id_of(const struct fw_chrome_event *event, const struct fw_chrome_args *args)
{
    return fw_hash_mix(key_of(event->pid), fw_hash_bytes(args->id.data, args->id.length));
}

static void add_async_edge(struct reader *r, const struct fw_chrome_event *event,
                           const struct fw_chrome_args *args)
{
    /* The old phases do not nest, so each name is a track. */
    bool nests = event->phase == 'b' || event->phase == 'e';
    uint64_t key = fw_hash_mix(id_of(event, args), event->category_hash + !nests * event->name);
    int64_t *number = fw_map_slot(&r->async_ids, key);
    if (!*number) {
        uint32_t process = process_of(r, event);
        FW_PUSH(r->async_owners, process);
        *number = (int64_t)r->async_owners.count;
    }
    fw_stack stack = fw_trace_source_line(&r->trace, event->name, event->file, event->line);
    FW_PUSH(r->async_edges,
            (struct fw_zone_edge){event->start_ns, event->name, stack, (uint32_t)(*number - 1),
                                  event->phase == 'b' || event->phase == 'S'});
}

static bool add_profile(struct reader *r, const struct fw_chrome_event *event,
                        const struct fw_chrome_args *args, struct fw_error *err)
{
    if (thread_of(r, event, err) == FW_NO_THREAD)
        return false;
    fw_script_data_add_profile(&r->scripts, event->name, id_of(event, args), r->thread,
                               event->start_ns);
    return true;
}

static bool skip(struct reader *r, enum fault fault, const struct fw_json_token *token)
{
    if (r->faults[fault].count++ == 0)
        r->faults[fault].first_line = fw_json_token_line(token);
    return true;
}

static bool add_event(void *context, const struct fw_chrome_event *event,
                      const struct fw_chrome_args *args, const struct fw_json_token *token,
                      struct fw_error *err)
{
    struct reader *r = context;
    char phase = event->phase;
    if (!phase)
        return !event->has_keys || skip(r, fault_no_phase, token);
    if (phase == 'M')
        return add_metadata(r, event, args, err);
    if (phase != 'X' && phase != 'B' && phase != 'E' && !strchr("iICbeSFP", phase))
        return true;
    if (!event->has_start)
        return skip(r, fault_no_start, token);
    int64_t length_ns = phase == 'X' ? event->length_ns : 0;
    if (phase == 'X' &&
        (!event->has_length || length_ns < 0 || event->start_ns + length_ns > FW_MAX_TIME_NS))
        return skip(r, fault_no_length, token);

    r->timed++;
    r->rounded += event->start_is_rounded;
    r->first_ns = fw_min_i64(r->first_ns, event->start_ns);
    r->last_ns = fw_max_i64(r->last_ns, event->start_ns + length_ns);
    if (phase == 'P')
        return add_profile(r, event, args, err);
    if (phase == 'C')
        add_counters(r, event, args);
    else if (phase == 'b' || phase == 'e' || phase == 'S' || phase == 'F')
        add_async_edge(r, event, args);
    else if (phase == 'X' && gpu_flags_of(event))
        add_gpu_span(r, event, gpu_flags_of(event));
    else if (event->category != FW_CHROME_BOOKKEEPING || !(event->pid.name || event->correlation))
        return add_to_thread(r, event, err);
    return true;
}

static void warn(struct reader *r, const struct fw_json_outcome *outcome)
{
    struct fw_capture *capture = r->trace.capture;
    for (size_t i = 0; i < fault_count; i++)
        if (r->faults[i].count)
            fw_capture_add_warning(capture, FW_WARNING_LEFT_OUT,
                                   "%s:%" PRIu64 ": left out %s: %" PRIu64 " from here on.",
                                   r->trace.path, r->faults[i].first_line, fault_texts[i],
                                   r->faults[i].count);
    if (outcome->repairs)
        fw_capture_add_warning(capture, FW_WARNING_ASSUMED,
                               "%s: strings that are not escaped as JSON were taken as written: "
                               "%" PRId64 ".",
                               r->trace.path, outcome->repairs);
    if (outcome->cut_off)
        fw_capture_add_warning(capture, FW_WARNING_CUT_OFF,
                               "%s:%" PRIu64 ": the trace is cut off or was never closed; read up "
                               "to its last whole event.",
                               r->trace.path, outcome->end_line);
}

/* Of two spans with the same extent, the model takes the first for the parent. */
static void put_parents_first(struct fw_span *spans, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && spans[end].start_ns == spans[first].start_ns &&
                              spans[end].end_ns == spans[first].end_ns;)
            end++;
        for (size_t a = first, b = end - 1; a < b; a++, b--) {
            struct fw_span child = spans[a];
            spans[a] = spans[b];
            spans[b] = child;
        }
    }
}

static bool fail_without_events(const struct reader *r, struct fw_error *err)
{
    for (size_t i = 0; i < fault_count; i++)
        if (r->faults[i].count)
            return fw_fail_at(err, r->trace.path, r->faults[i].first_line,
                              "the trace has no usable events, only %s", fault_texts[i]);
    return fw_fail_at(err, r->trace.path, 0,
                      "the trace has no whole events with a `ph` of X, B, b or i");
}

static bool pair_edges(struct reader *r, struct fw_error *err)
{
    struct fw_zone_pairs pairs = {0};
    /* Times that run backwards would pair each beginning with another's end. */
    if (r->trace.broken_clock)
        FW_EACH (edge, r->edges)
            fw_pair_edge(&r->trace, &pairs, edge);
    else
        fw_pair_edges(&r->trace, &pairs, &r->edges);
    fw_finish_pairs(&r->trace, &pairs, r->last_ns);
    if (pairs.strays)
        fw_capture_add_warning(r->trace.capture, FW_WARNING_LEFT_OUT,
                               "%s: left out E events that close no B: %" PRIu64 ".", r->trace.path,
                               pairs.strays);
    return !pairs.too_deep ||
           fw_fail_at(err, r->trace.path, 0,
                      "thread %" PRId64 " has more than %d zones open at once: B events without an "
                      "E of the same name",
                      r->trace.capture->threads.items[pairs.deepest].tid, FW_MAX_MARKER_DEPTH);
}

/* The spans of one id go to the track that is named after the first of them. */
static bool pair_async_edges(struct reader *r, struct fw_error *err)
{
    struct fw_timeline *timeline = &r->trace.capture->timeline;
    struct fw_zone_pairs pairs = {0};
    size_t first = timeline->spans.count;
    fw_pair_edges(&r->trace, &pairs, &r->async_edges);
    fw_finish_pairs(&r->trace, &pairs, r->last_ns);
    if (pairs.strays)
        fw_capture_add_warning(r->trace.capture, FW_WARNING_LEFT_OUT,
                               "%s: left out e events that close no b: %" PRIu64 ".", r->trace.path,
                               pairs.strays);
    if (pairs.too_deep)
        return fw_fail_at(err, r->trace.path, 0, "one id has more than %d b events open at once",
                          FW_MAX_MARKER_DEPTH);
    fw_str *names = fw_alloc(r->async_owners.count, sizeof *names);
    for (size_t i = first; i < timeline->spans.count && !err->status; i++) {
        struct fw_span *span = &timeline->spans.items[i];
        fw_str *name = &names[span->thread];
        *name = *name ? *name : span->name;
        span->thread =
            fw_trace_async_track(&r->trace, r->async_owners.items[span->thread], 0, *name, err);
    }
    free(names);
    return !err->status;
}

static void check_clock(struct reader *r)
{
    uint32_t rewinds = fw_clock_check_finish(&r->clock);
    r->trace.broken_clock = rewinds > 0;
    if (rewinds)
        fw_capture_add_warning(r->trace.capture, FW_WARNING_BROKEN_CLOCK,
                               "%s: the timestamps run backwards %" PRIu32 " time%s: the clock "
                               "wraps around, or the file holds several runs.",
                               r->trace.path, rewinds, FW_PLURAL(rewinds));
}

static bool finish(struct reader *r, struct fw_error *err)
{
    struct fw_timeline *timeline = &r->trace.capture->timeline;
    if (r->children_first > 0)
        put_parents_first(timeline->spans.items, timeline->spans.count);
    check_clock(r);
    if (!pair_edges(r, err) || !pair_async_edges(r, err))
        return false;
    if (!timeline->spans.count && !timeline->gpu_spans.count && !timeline->samples.count)
        return fail_without_events(r, err);
    fw_chrome_pair_gpu_work(&r->trace, r->calls.items, r->calls.count, r->correlations.items);
    r->trace.rounded_starts = r->rounded > r->timed / 2;
    r->trace.capture->origin_ns = r->first_ns;
    return fw_trace_finish(&r->trace, err);
}

static bool read_chrome(struct fw_input *in, const struct fw_import_options *options,
                        struct fw_capture *capture, struct fw_error *err)
{
    if (fw_is_exported_trace(fw_input_head(in)))
        return fw_read_exported_trace(in, options, capture, err);
    struct reader r = {.trace = {capture, options, fw_input_path(in), .may_have_gpu_tracks = true},
                       .scripts = {&r.trace},
                       .thread = FW_NO_THREAD,
                       .first_ns = FW_MAX_TIME_NS,
                       .last_ns = -FW_MAX_TIME_NS};
    struct fw_chrome_sink sink = {add_event, &r, &capture->strings, &r.scripts};
    struct fw_json_outcome outcome;
    bool ok = fw_chrome_parse(in, &sink, &outcome, err);
    fw_script_data_finish(&r.scripts);
    if (ok)
        warn(&r, &outcome);
    ok = ok && finish(&r, err);
    FW_RELEASE(r.edges);
    FW_RELEASE(r.async_edges);
    FW_RELEASE(r.async_owners);
    fw_map_release(&r.async_ids);
    FW_RELEASE(r.clock);
    FW_RELEASE(r.calls);
    FW_RELEASE(r.correlations);
    fw_buffer_release(&r.scratch);
    fw_trace_release(&r.trace);
    return ok;
}

const struct fw_importer fw_importer_chrome = {
    .name = "chrome",
    .summary = "Chrome trace events (JSON), from Kit, PyTorch and many engines",
    .probe = probe_chrome,
    .read = read_chrome,
};

/* What the export lacks or should not hold, and what Nsight Systems itself says of that. */
#include <inttypes.h>

#include "formats/traces/nsys/reader.h"

enum {
    severity_warning = 2,
    severity_error = 3,
    most_notices = 1024,
    notices_shown = 3,
    longest_notice = 240,
};

static void add_notice(void *context, const struct fw_nsys_row *row)
{
    struct fw_nsys_reader *reader = context;
    if ((row->severity != severity_warning && row->severity != severity_error) ||
        reader->notices.count == most_notices)
        return;
    /* Of a path, only the last part is kept. */
    struct fw_buffer text = {0};
    for (struct fw_bytes rest = fw_bytes_trim(row->words);
         rest.length && text.length < longest_notice;) {
        struct fw_bytes word = {rest.data, 0};
        while (word.length < rest.length && !fw_is_blank(rest.data[word.length]))
            word.length++;
        rest = fw_bytes_trim(fw_bytes_from(rest, word.length));
        struct fw_bytes name = fw_nsys_file_name(word);
        struct fw_bytes folder = {word.data, word.length - name.length};
        bool is_path = fw_bytes_count(folder, '/') > 1 || fw_bytes_count(folder, '\\');
        fw_buffer_printf(&text, "%s%.*s", text.length ? " " : "", FW_QUOTED(is_path ? name : word));
    }
    struct fw_nsys_notice notice = {
        fw_intern(&reader->trace.capture->strings, text.data, text.length),
        (int64_t)(fw_nsys_process_key(row->globalPid) & FW_NSYS_ID_MASK)};
    if (notice.text)
        FW_PUSH(reader->notices, notice);
    fw_buffer_release(&text);
}

void fw_nsys_read_notices(struct fw_nsys_reader *reader)
{
    fw_nsys_scan(reader->database, "DIAGNOSTIC_EVENT", FW_NSYS_BIT(severity), add_notice, reader);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `time` names a member. */
#define KEEP_FROM_ZERO(array, time)            \
    do {                                       \
        size_t kept = 0;                       \
        FW_EACH (item, array)                  \
            if (item->time >= 0)               \
                (array).items[kept++] = *item; \
        (array).count = kept;                  \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

void fw_nsys_drop_early_rows(struct fw_nsys_reader *reader)
{
    struct fw_timeline *timeline = &reader->trace.capture->timeline;
    int64_t first_ns, last_ns;
    if (!fw_timeline_extent(timeline, &first_ns, &last_ns) || first_ns >= 0 || last_ns < 0)
        return;
    size_t before = timeline->spans.count + timeline->gpu_spans.count + timeline->samples.count;
    KEEP_FROM_ZERO(timeline->spans, start_ns);
    KEEP_FROM_ZERO(timeline->gpu_spans, start_ns);
    KEEP_FROM_ZERO(timeline->samples, time_ns);
    KEEP_FROM_ZERO(reader->trace.switches, time_ns);
    FW_EACH (work, timeline->gpu_spans)
        work->submit_ns = work->submit_ns < 0 ? work->start_ns : work->submit_ns;
    fw_capture_add_warning(reader->trace.capture, FW_WARNING_LEFT_OUT,
                           "%s: left out rows that begin before the session: %" PRIu64 ".",
                           reader->trace.path,
                           (uint64_t)(before - timeline->spans.count - timeline->gpu_spans.count -
                                      timeline->samples.count));
}

struct label {
    fw_str name;
    size_t last_frame;
    uint64_t frames;
    double ms;
};

/* The label with most time in the frames that lack it, if it ran in those too. */
static struct label most_absent_label(const struct fw_capture *capture, size_t timed_frames,
                                      double *absent_ms)
{
    FW_ARRAY(struct label) labels = {0};
    struct fw_map numbers = {0};
    FW_EACH (work, capture->timeline.gpu_spans) {
        size_t frame = fw_frames_at(&capture->frames, work->submit_ns);
        if (!(work->flags & FW_GPU_LABEL) || frame == FW_NO_FRAME)
            continue;
        int64_t *number = fw_map_slot(
            &numbers, fw_hash_text_without_digits(fw_capture_text(capture, work->name)));
        if (!*number) {
            FW_PUSH(labels, (struct label){work->name, FW_NO_FRAME});
            *number = (int64_t)labels.count;
        }
        struct label *label = &labels.items[*number - 1];
        label->frames += frame != label->last_frame;
        label->last_frame = frame;
        label->ms += fw_ms(work->end_ns - work->start_ns);
    }
    struct label most = {0};
    *absent_ms = 0;
    FW_EACH (label, labels) {
        double ms = label->ms / (double)label->frames * (double)timed_frames - label->ms;
        if (ms > *absent_ms) {
            *absent_ms = ms;
            most = *label;
        }
    }
    FW_RELEASE(labels);
    fw_map_release(&numbers);
    return most;
}

/* A lost label would count as zero, and another pass be called the costliest. */
static void drop_incomplete_labels(struct fw_capture *capture)
{
    struct fw_frames *frames = &capture->frames;
    size_t timed_frames = 0;
    double busy_ms = 0, absent_ms;
    for (size_t i = 0; i < frames->count; i++) {
        double ms = fw_frame_value(frames, FW_COLUMN_GPU_BUSY_MS, i);
        timed_frames += ms > 0;
        busy_ms += ms > 0 ? ms : 0;
    }
    struct label label = most_absent_label(capture, timed_frames, &absent_ms);
    if (absent_ms <= busy_ms / 10)
        return;
    size_t kept = 0;
    FW_EACH (work, capture->timeline.gpu_spans)
        if (!(work->flags & FW_GPU_LABEL))
            capture->timeline.gpu_spans.items[kept++] = *work;
    capture->timeline.gpu_spans.count = kept;
    if (!kept) {
        fw_frames_drop_column(frames, FW_COLUMN_GPU_BUSY_MS);
        fw_frames_drop_column(frames, FW_COLUMN_GPU_SPAN_MS);
    }
    fw_capture_add_missing(capture,
                           "The GPU labels may be incomplete, so they are left out: Nsight Systems "
                           "warns, and \"%.80s\" is in only %" PRIu64 " of %" PRIu64 " frames, at "
                           "%.1f ms in each. Mend what it warns of, and capture again.",
                           fw_capture_text(capture, label.name), label.frames,
                           (uint64_t)timed_frames, label.ms / (double)label.frames);
}

static bool may_be_of_labels(const char *notice)
{
    static const char *const others[] = {"NVTX", "CUDA", "CUPTI", "OS runtime", "sampl", "symbol"};
    for (size_t i = 0; i < FW_COUNT_OF(others); i++)
        if (fw_bytes_find(fw_bytes_of(notice), others[i]))
            return false;
    return true;
}

void fw_nsys_heed_notices(struct fw_nsys_reader *reader)
{
    struct fw_capture *capture = reader->trace.capture;
    struct fw_map seen = {0};
    bool doubts_labels = false;
    FW_EACH (notice, reader->notices) {
        if ((notice->pid && notice->pid != capture->pid) || (*fw_map_slot(&seen, notice->text))++)
            continue;
        const char *text = fw_capture_text(capture, notice->text);
        doubts_labels |= may_be_of_labels(text);
        if (seen.count <= notices_shown)
            fw_capture_add_warning(capture, FW_WARNING_PROFILER, "Nsight Systems warns: %s", text);
    }
    if (seen.count > notices_shown)
        fw_capture_add_warning(capture, FW_WARNING_PROFILER,
                               "Nsight Systems has %" PRIu64 " more warnings, in its Diagnostics "
                               "Summary.",
                               (uint64_t)seen.count - notices_shown);
    fw_map_release(&seen);
    if (doubts_labels)
        drop_incomplete_labels(capture);
}

#include "app/query/query.h"

#include <inttypes.h>
#include <string.h>

#include "app/query/range.h"
#include "formats/import.h"
#include "support/os/thread.h"
#include "support/text/escape.h"
#include "support/text/private.h"
#include "system/saved/saved.h"

struct fw_capture_args fw_default_capture_args(void)
{
    return (struct fw_capture_args){.target_fps = 60, .from_s = NAN, .to_s = NAN};
}

static bool pattern_accepts(void *pattern, const char *text)
{
    return fw_pattern_matches(pattern, text);
}

static void tell_reading(void *context, uint64_t done, uint64_t total)
{
    const struct fw_query *query = context;
    if (query->listener.reading)
        query->listener.reading(query->path, done, total);
}

static void tell_pause(const struct fw_query *query)
{
    if (query->listener.pause)
        query->listener.pause();
}

static const char *number_unless(struct fw_arena *arena, double value, double usual)
{
    return isnan(value) || value == usual ? NULL : fw_arena_printf(arena, "%.15g", value);
}

static const char *as_typed(struct fw_arena *arena, const char *path,
                            const struct fw_capture_args *args)
{
    double usual_fps = fw_default_capture_args().target_fps;
    const char *const choices[][2] = {
        {"process", args->process},
        {"frame-zone", args->frame_zone},
        {"input-format", args->input_format},
        {"encoding", args->encoding},
        {"skip", args->skip},
        {"frames", args->frames},
        {"from", number_unless(arena, args->from_s, NAN)},
        {"to", number_unless(arena, args->to_s, NAN)},
        {"target-fps", number_unless(arena, args->target_fps, usual_fps)}};
    const char *typed = fw_shell_path(arena, path);
    for (size_t i = 0; i < FW_COUNT_OF(choices); i++)
        if (choices[i][1])
            typed = fw_arena_printf(arena, "%s --%s %s", typed, choices[i][0],
                                    fw_shell_word(arena, choices[i][1]));
    return typed;
}

void fw_query_warn(struct fw_query *query, enum fw_warning_tag tag, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = fw_arena_vprintf(&query->arena, format, args);
    va_end(args);
    if (query->request.among_several && !strstr(message, query->path))
        message = fw_arena_printf(&query->arena, "%s: %s", query->path, message);
    struct fw_buffer hidden = {0};
    fw_hide_private_in_name(&hidden, message);
    message = fw_arena_text(&query->arena, fw_buffer_text(&hidden), hidden.length);
    fw_buffer_release(&hidden);
    FW_PUSH(query->warnings, (struct fw_input_warning){tag, message});
    if (query->listener.warn)
        query->listener.warn(message);
}

static uint64_t fingerprint_of(const struct fw_capture *capture)
{
    const struct fw_frames *frames = &capture->frames;
    uint64_t hash = fw_hash_mix((uint64_t)capture->start_ns, (uint64_t)capture->end_ns);
    const size_t most_frames = 10000;
    for (size_t i = 0; i < frames->count; i += frames->count / most_frames + 1)
        hash = fw_hash_mix(hash, (uint64_t)frames->duration_ns[i]);
    const char *process = fw_capture_text(capture, capture->process);
    return fw_hash_mix(fw_hash_mix(hash, (uint64_t)capture->pid),
                       process ? fw_hash_bytes(process, strlen(process)) : 0);
}

/* Other tools take a process's name from its title, which may be its whole command line. */
static void hide_private(struct fw_capture *capture)
{
    const char *title = fw_capture_text(capture, capture->process);
    if (title && title[fw_program_length(title)])
        capture->strings.texts.items[capture->process - 1] =
            fw_arena_text(&capture->strings.arena, title, fw_program_length(title));
    fw_strings_hide_private(&capture->strings);
}

bool fw_query_open(struct fw_query *query, const struct fw_request *request, struct fw_error *err)
{
    const char *path = request->path;
    const struct fw_capture_args *args = &request->capture;
    *query = (struct fw_query){.request = *request, .path = path};
    if (request->listener)
        query->listener = *request->listener;
    struct fw_range range;
    if (args->target_fps <= 0)
        return fw_fail(err, "--target-fps must be above 0");
    if (!fw_range_parse(&range, args->from_s, args->to_s, args->frames, err))
        return false;
    if (args->skip && !(query->skip = fw_pattern_compile(args->skip, "--skip", false, err)))
        return false;

    struct fw_import_options options = {
        .format = args->input_format,
        .process = args->process,
        .frame_zone = args->frame_zone,
        .encoding = args->encoding,
        .progress = {tell_reading, query},
        .recognise_triage = fw_saved_recognise,
    };
    struct fw_capture *capture = query->capture = fw_import(path, &options, err);
    tell_pause(query);
    if (!capture)
        return false;
    query->fingerprint = fingerprint_of(capture);
    if (!fw_range_apply(&range, capture, path, err))
        return false;
    if (args->frame_zone && !(capture->detail & FW_HAS_SPANS))
        fw_capture_add_warning(capture, FW_WARNING_NO_EFFECT,
                               "%s has no zones, so --frame-zone has no effect.", path);
    FW_EACH (warning, capture->warnings)
        fw_query_warn(query, warning->tag, "%s", fw_capture_text(capture, warning->message));
    hide_private(capture);

    query->typed = as_typed(&query->arena, path, args);
    query->analysis = (struct fw_analysis){
        .capture = capture,
        .arena = &query->arena,
        .target_ms = 1000 / args->target_fps,
        .skips = query->skip ? pattern_accepts : NULL,
        .skip_context = query->skip,
        .progress = query->listener.analysing,
        /* A pattern keeps state while it matches. */
        .in_parallel = query->skip ? NULL : fw_run_in_parallel,
        .cores = fw_core_count(),
    };
    return true;
}

bool fw_query_check(const struct fw_query *query, struct fw_error *err)
{
    tell_pause(query);
    if (query->capture->detail_error->status) {
        *err = *query->capture->detail_error;
        return false;
    }
    return fw_pattern_check(query->skip, query->path, err) &&
           fw_pattern_check(query->filters[0], query->path, err) &&
           fw_pattern_check(query->filters[1], query->path, err);
}

bool fw_query_close(struct fw_query *query, const struct fw_error *err)
{
    fw_capture_free(query->capture);
    fw_arena_release(&query->arena);
    fw_pattern_free(query->skip);
    for (size_t i = 0; i < FW_COUNT_OF(query->filters); i++)
        fw_pattern_free(query->filters[i]);
    FW_RELEASE(query->warnings);
    return !err->status;
}

bool fw_query_frame(const struct fw_query *query, int64_t number, size_t *index,
                    struct fw_error *err)
{
    *index = fw_frames_find(&query->capture->frames, number);
    if (number < 0 || *index != FW_NO_FRAME)
        return true;
    FW_EACH (inspected, query->capture->inspection.frames)
        if (inspected->number == number)
            return fw_fail_at(err, query->path, 0,
                              "frame %" PRId64 " was slowed by --inspect, so it is left out; "
                              "`framewhy draws` shows what was measured",
                              number);
    char wanted[32];
    snprintf(wanted, sizeof wanted, "frame %" PRId64, number);
    return fw_fail_no_frame(&query->capture->frames, wanted, query->path, err);
}

bool fw_query_filter(struct fw_query *query, const char *flag, const char *pattern,
                     struct fw_name_filter *filter, struct fw_error *err)
{
    *filter = (struct fw_name_filter){0};
    if (!pattern)
        return true;
    struct fw_pattern *compiled = fw_pattern_compile(pattern, flag, false, err);
    query->filters[query->filters[0] != NULL] = compiled;
    *filter = (struct fw_name_filter){pattern_accepts, compiled};
    return compiled;
}

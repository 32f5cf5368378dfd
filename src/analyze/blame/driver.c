/* driver.c: drivers with threads of their own, which move a call's cost to some later call. */
#include "analyze/blame/search.h"

#include "calls/calls.h"

static const char warm_up_fix[] = "Create each shader, and draw once with it, while loading.";

/* The most that one driver thread ran beyond the usual, leaving out those that only draw pixels. */
static double driver_excess_ms(const struct fw_search *search, int64_t from_ns, int64_t to_ns)
{
    const struct fw_capture *capture = search->analysis->capture;
    double most_ms = 0;
    FW_EACH (track, search->tracks->threads) {
        const struct fw_thread *thread = &capture->threads.items[track->thread];
        const char *name = fw_capture_text(capture, thread->name);
        if (thread->role != FW_THREAD_DRIVER || (name && fw_name_matches("llvmpipe-*", name)))
            continue;
        struct fw_tally tally = {0};
        fw_tally_add_slices(&tally, track, from_ns, to_ns);
        most_ms = fmax(most_ms, tally.totals[FW_TOTAL_RUN] -
                                    fw_usual_total(search->baseline, track->thread, FW_TOTAL_RUN));
    }
    return most_ms;
}

/* The longest compile that started between the times, or else the last first use. */
static const struct fw_span *new_shader(const struct fw_search *search, int64_t from_ns,
                                        int64_t to_ns)
{
    const struct fw_span *first_use = NULL, *compile = NULL;
    FW_EACH (span, search->tracks->timeline.spans) {
        if (span->start_ns < from_ns || span->start_ns > to_ns)
            continue;
        if (span->flags & FW_SPAN_FIRST_USE)
            first_use = span;
        else if (span->kind == FW_CALL_COMPILE &&
                 (!compile || span->end_ns - span->start_ns > compile->end_ns - compile->start_ns))
            compile = span;
    }
    return compile ? compile : first_use;
}

struct fw_culprit fw_blame_deferred_compile(const struct fw_search *search)
{
    const struct fw_capture *capture = search->analysis->capture;
    const struct fw_frames *frames = &capture->frames;
    int64_t from_ns = frames->start_ns[search->frame];
    int64_t to_ns = fw_frame_end_ns(frames, search->frame);
    double driver_ms = driver_excess_ms(search, from_ns, to_ns);
    const struct fw_span *call =
        new_shader(search, frames->start_ns[search->frame - (search->frame > 0)], to_ns);
    if (!call || driver_ms < 0.4 * search->excess_ms)
        return fw_nobody();

    struct fw_culprit culprit = fw_culprit_at(search, FW_CAUSE_COMPILE, call->thread, call->stack,
                                              call->start_ns, call->end_ns);
    struct fw_cause *cause = &culprit.cause;
    cause->name = fw_capture_text(capture, call->name);
    cause->ms = driver_ms;
    cause->evidence = fw_arena_printf(
        search->analysis->arena, "A driver thread ran for %.1f ms after %s called %s%s", driver_ms,
        fw_suspect_name(search, call->thread), cause->name ? cause->name : "the driver",
        call->flags & FW_SPAN_FIRST_USE ? " with shaders or state not used before" : "");
    culprit.note = "This driver compiles in the background, so a later call pays for it.";
    cause->fix = warm_up_fix;
    return culprit;
}

struct fw_culprit fw_blame_compile_within(const struct fw_search *search,
                                          const struct fw_suspect *suspect,
                                          const struct fw_bucket *call)
{
    const struct fw_capture *capture = search->analysis->capture;
    /* A hardware driver may spin while it waits, which looks the same. */
    bool may_spin = call->activity == FW_DOING_GPU && !capture->facts[FW_FACT_SOFTWARE_GPU];
    double running_ms = suspect->excess[FW_TOTAL_RUN] - fmax(suspect->net_ms[FW_DOING_OWN], 0) -
                        fmax(suspect->net_ms[FW_DOING_COMPILE], 0);
    if (may_spin || running_ms < 0.6 * suspect->net_ms[call->activity])
        return fw_nobody();
    const struct fw_span *use = NULL;
    FW_EACH (span, search->tracks->timeline.spans)
        if (span->flags & FW_SPAN_FIRST_USE && span->thread == suspect->thread &&
            span->start_ns >= suspect->from_ns && span->end_ns <= call->span->start_ns &&
            (!use || span->start_ns > use->start_ns))
            use = span;
    if (!use)
        return fw_nobody();

    struct fw_culprit culprit = fw_culprit_at(search, FW_CAUSE_COMPILE, use->thread, use->stack,
                                              use->start_ns, call->span->end_ns);
    struct fw_cause *cause = &culprit.cause;
    cause->name = fw_capture_text(capture, use->name);
    cause->ms = fmin(running_ms, call->excess_ms);
    cause->evidence = fw_arena_printf(
        search->analysis->arena, "%s ran for %.1f ms in %s, after %s used new shaders or state",
        fw_suspect_name(search, use->thread), cause->ms, fw_capture_text(capture, call->name),
        cause->name ? cause->name : "a draw");
    culprit.note = "The driver held that draw back, and compiled for it there.";
    cause->fix = warm_up_fix;
    return culprit;
}

struct fw_culprit fw_blame_api_call(const struct fw_search *search,
                                    const struct fw_suspect *suspect, const struct fw_bucket *call)
{
    /* Drivers also wait for the GPU in calls that are not meant to. */
    struct fw_culprit culprit = fw_blame_gpu_work(search);
    if (fw_found(&culprit))
        return culprit;
    culprit = fw_blame_call(search, suspect, call);
    double awake_ms = suspect->excess[FW_TOTAL_RUN] + suspect->excess[FW_TOTAL_READY];
    /* A call that neither ran nor clearly slept for that long may only have lost its core. */
    culprit.weak = suspect->tally.has_run_time &&
                   suspect->excess[FW_TOTAL_RUN] < 0.5 * call->excess_ms && !search->chain_length;
    if (suspect->tally.has_run_time && awake_ms < 0.3 * call->excess_ms) {
        culprit.cause.kind = FW_CAUSE_GPU_WAIT;
        culprit.note = "It slept there while the driver caught up with earlier calls, the GPU or "
                       "the display, so that call is only where the delay showed.";
        culprit.cause.fix = "Record again with the driver's threading off (mesa_glthread=false, "
                            "__GL_THREADED_OPTIMIZATIONS=0) to see which call is slow.";
    }
    return culprit;
}

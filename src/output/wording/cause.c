#include "output/wording/cause.h"

#include <inttypes.h>
#include <string.h>

#include "analyze/rules/telemetry.h"
#include "analyze/verdict/advice.h"
#include "knowledge/calls.h"
#include "output/wording/finding.h"
#include "support/base/buffer.h"
#include "support/base/plural.h"

struct words {
    const struct fw_analysis *analysis;
    const struct fw_capture *capture;
    const struct fw_cause *cause;
    struct fw_buffer text;
    const char *note; /* A sentence to follow. */
};

const char *fw_cause_title(enum fw_cause_kind kind)
{
    static const char *const titles[] = {
        [FW_CAUSE_UNEXPLAINED] = "unexplained",
        [FW_CAUSE_COMPILE] = "shader compile",
        [FW_CAUSE_UPLOAD] = "upload",
        [FW_CAUSE_ALLOCATE] = "allocation",
        [FW_CAUSE_GPU_WAIT] = "wait for the GPU",
        [FW_CAUSE_GPU_WORK] = "GPU work",
        [FW_CAUSE_PRESENT] = "slow present",
        [FW_CAUSE_LOCK] = "lock or wait",
        [FW_CAUSE_SLEEP] = "sleep",
        [FW_CAUSE_IO] = "I/O",
        [FW_CAUSE_PAGE_FAULT] = "page faults",
        [FW_CAUSE_PREEMPTED] = "preempted",
        [FW_CAUSE_CPU] = "CPU work",
        [FW_CAUSE_PAUSED] = "paused",
        [FW_CAUSE_GC] = "garbage collection",
        [FW_CAUSE_THROTTLED] = "throttled",
    };
    return titles[kind];
}

const char *fw_wait_name(const struct fw_capture *capture, const struct fw_chain_link *link)
{
    if (link->for_gil)
        return fw_chore_name(FW_CHORE_GIL);
    return link->name ? fw_capture_text(capture, link->name) : "an untraced wait";
}

const char *fw_peer_words(const struct fw_analysis *analysis, unsigned descriptor, fw_str peer)
{
    const char *name = fw_capture_text(analysis->capture, peer);
    const char *what = descriptor == FW_DESCRIPTOR_WINDOW_SYSTEM ? "the window system's process"
                       : descriptor == FW_DESCRIPTOR_PROCESS     ? "a child process"
                       : descriptor == FW_DESCRIPTOR_PIPE ? "another process at the end of a pipe"
                       : descriptor == FW_DESCRIPTOR_TERMINAL ? "the terminal"
                       : descriptor == FW_DESCRIPTOR_NETWORK  ? "the network"
                       : descriptor                           ? "another process"
                                                              : "an event or another process";
    return name ? fw_arena_printf(analysis->arena, "%s (%.64s)", what, name) : what;
}

static const char *thread_words(const struct words *words, uint32_t thread)
{
    const struct fw_capture *capture = words->capture;
    bool starts = words->text.length == 0;
    if (thread >= capture->threads.count)
        return starts ? "The program" : "the program";
    if (!fw_thread_is_unnamed(capture, thread))
        return fw_thread_name(capture, words->analysis->arena, thread);
    int64_t tid = capture->threads.items[thread].tid;
    if (tid == capture->pid)
        return starts ? "The main thread" : "the main thread";
    return fw_arena_printf(words->analysis->arena, "%s unnamed thread %" PRId64,
                           starts ? "The" : "the", tid);
}

FW_PRINTF(2, 3) static void put(struct words *words, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fw_buffer_vprintf(&words->text, format, args);
    va_end(args);
}

static void put_usual(struct words *words, double usual_ms)
{
    if (usual_ms >= 0.05)
        put(words, " (usually %.1f)", usual_ms);
}

static void put_call(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    const struct fw_piece *piece = &cause->piece;
    bool for_other = piece->resource == FW_ON_PROCESS || piece->resource == FW_ON_NETWORK;
    put(words, "%s %s %.1f ms", thread_words(words, cause->thread), for_other ? "waited" : "spent",
        cause->ms);
    if (for_other)
        put(words, " for %s,", fw_peer_words(words->analysis, piece->descriptor, piece->peer));
    if (cause->count > 1)
        put(words, " in %zu calls of", cause->count);
    else
        put(words, " in%s",
            fw_is_many_short_calls(words->analysis, cause) ? " many short calls of" : "");
    put(words, " %s", cause->name ? cause->name : "a system call");
    if (cause->subject)
        put(words, " for \"%.120s\"", cause->subject);
    if (cause->leaf && cause->leaf != cause->name && piece->call_kind >= FW_CALL_LOCK &&
        !strstr(cause->leaf, cause->name ? cause->name : ""))
        put(words, " (inside %s)", cause->leaf);
}

static void put_function(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    const char *thread = thread_words(words, cause->thread);
    const char *caller =
        cause->helper ? cause->site.function : fw_caller_of(words->analysis, cause->stack);
    if (cause->in_zone) {
        put(words, "%s spent %.1f ms in %s%s", thread, cause->ms,
            cause->numbered ? "zones such as " : "", cause->name);
        put_usual(words, cause->usual_ms);
    } else if (cause->site.function) {
        put(words, "%s %s %.1f ms in %s", thread, cause->is_mixed ? "spent" : "ran for", cause->ms,
            cause->helper ? cause->helper : cause->site.function);
        if (caller)
            put(words, " (called from %s)", caller);
        if (cause->leaf)
            put(words, ", inside %s", cause->leaf);
    } else {
        put(words, "%s ran for %.1f ms longer than usual", thread, cause->ms - cause->usual_ms);
        static const char *const reasons[] = {
            [FW_PLACE_FEW_SAMPLES] = "Too few samples fell in that time to name the function.",
            [FW_PLACE_NO_OWN_CODE] =
                "Its samples show only libraries, and none of the program's own code.",
            [FW_PLACE_SPREAD] = "That time is spread over many functions.",
        };
        words->note = words->capture->totals.names.count
                          ? "No subsystem that the profile times holds half of that."
                          : reasons[cause->no_place];
    }
}

static void put_deferred(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    const struct fw_piece *piece = &cause->piece;
    if (cause->kind == FW_CAUSE_PAGE_FAULT)
        put(words, "%.0f page faults took %.1f ms", cause->faults, cause->ms);
    else
        put(words, "%s ran for %.1f ms",
            piece->flags & FW_PIECE_ON_DRIVER ? "A driver thread" : "The driver", cause->ms);
    put(words, " after %s called %s%s", thread_words(words, cause->thread),
        cause->name ? cause->name : "the driver",
        piece->flags & FW_PIECE_FIRST_USE ? " with shaders or state not used before" : "");
    if (cause->kind != FW_CAUSE_PAGE_FAULT)
        words->note =
            "This driver does such work after the call has returned, so a later call pays for it.";
}

static void put_work(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    const struct fw_piece *piece = &cause->piece;
    if (piece->flags & FW_PIECE_DEFERRED) {
        put_deferred(words);
    } else if (piece->flags & FW_PIECE_ON_DRIVER) {
        put(words, "The driver's thread ");
        put(words, "%s ran for %.1f ms longer than usual", thread_words(words, cause->thread),
            cause->ms - cause->usual_ms);
        words->note = "That thread carries out the program's calls after they return.";
    } else if (cause->kind == FW_CAUSE_PAGE_FAULT && !cause->is_mixed) {
        put(words, "%s spent %.1f ms on ", thread_words(words, cause->thread), cause->ms);
        if (cause->faults >= 1)
            put(words, "%.0f ", cause->faults);
        put(words, "page fault%s%s", cause->faults >= 1 ? FW_PLURAL(round(cause->faults)) : "s",
            piece->flags & FW_PIECE_FROM_DISK ? ", reading from disk" : "");
        if (cause->leaf)
            put(words, ", inside %s", cause->leaf);
    } else if (cause->name && !cause->in_zone) {
        put_call(words);
        if (fw_allocates_in_passing(cause))
            words->note = "That time went to the memory allocator, and not to the call's own work.";
        else if (piece->flags & FW_PIECE_FIRST_USE)
            words->note =
                "It was the first use of its shaders or state, when drivers compile them.";
    } else {
        put_function(words);
    }
    if (cause->ready_ms >= fmax(1, cause->ms / 4))
        put(words, ", and %.1f ms went to waiting for a core", cause->ready_ms);
}

static void put_chore(struct words *words)
{
    static const char *const doings[] = {
        [FW_CHORE_COLLECT] = "collecting garbage",
        [FW_CHORE_ASKED_COLLECT] = "in a collection that the program asked for",
        [FW_CHORE_IMPORT] = "importing a module for the first time",
        [FW_CHORE_CLASS_LOAD] = "loading classes",
        [FW_CHORE_JIT_COMPILE] = "in the JIT compiler",
        [FW_CHORE_GIL] = "waiting for the GIL",
    };
    const struct fw_cause *cause = words->cause;
    const struct fw_piece *piece = &cause->piece;
    put(words, "%s spent %.1f ms", thread_words(words, cause->thread), cause->ms);
    put_usual(words, cause->usual_ms);
    put(words, " %s", doings[cause->chore]);
    if (piece->call_kind == FW_CALL_COLLECT && piece->name &&
        !fw_chore_of(fw_capture_text(words->capture, piece->name)))
        put(words, " (%.64s)", fw_capture_text(words->capture, piece->name));
    if (cause->site.function)
        put(words, ", %s %s",
            cause->chore == FW_CHORE_COLLECT || cause->chore == FW_CHORE_JIT_COMPILE ? "set off by"
                                                                                     : "in",
            cause->site.function);
    if (cause->chore == FW_CHORE_GIL)
        words->note = "Nothing shows which thread held it.";
    else if (!cause->chain_length && cause->thread != words->capture->frame_thread)
        words->note = "That stopped the program's other threads.";
}

static void put_gpu_work(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    if (cause->piece.flags & FW_PIECE_BY_LOAD) {
        put(words, "The GPU was fully loaded");
        return;
    }
    put(words, "The GPU spent %.1f ms", cause->ms);
    put_usual(words, cause->usual_ms);
    put(words, " on %.200s", cause->name ? cause->name : "the frame's work");
    if (cause->slow.count == 1 && cause->frame < cause->slow.first)
        put(words, ", submitted in frame %" PRId64,
            fw_frame_number(&words->capture->frames, cause->frame));
}

static void put_clock_fall(struct words *words)
{
    struct fw_clock_fall fall = words->cause->fall;
    put(words, "The %s clock fell from %.0f to %.0f MHz, so the same work took longer",
        fall.clock == FW_COUNTER_GPU_CLOCK_MHZ   ? "GPU's"
        : fall.clock == FW_COUNTER_CPU_CLOCK_MHZ ? "CPU's"
                                                 : "GPU's memory",
        fall.from_mhz, fall.to_mhz);
}

static void put_late_program(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    if (isnan(cause->gpu_ms)) {
        put(words, "The GPU's load was low");
    } else {
        put(words, "The GPU was busy for only %.1f ms", cause->gpu_ms);
        put_usual(words, cause->usual_gpu_ms);
    }
    put(words, ", so the program was late: CPU work, a lock or a disk read");
}

static void put_graphics_wait(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    if (cause->piece.flags & FW_PIECE_BY_LATENCY && cause->kind == FW_CAUSE_GPU_WAIT) {
        put(words, "The GPU fell behind, and finished a frame %.1f ms or more after its present",
            cause->ms);
        return;
    }
    if (cause->thread == FW_NO_THREAD) {
        put(words, "Present took %.1f ms", cause->ms);
        put_usual(words, cause->usual_ms);
    } else {
        put_call(words);
    }
    if (cause->unusual_wait)
        words->note = "Usual frames do not wait for the GPU there.";
    else if (isnan(cause->gpu_ms))
        words->note = "Without GPU times, a busy GPU cannot be told from a late display.";
    else
        words->note = "The GPU's own work does not account for that, so the display, the "
                      "compositor or another program held it up.";
}

static void put_preemption(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    const char *call = fw_capture_text(words->capture, cause->piece.name);
    if (cause->piece.flags & FW_PIECE_OVERSLEPT)
        put(words, "%s woke %.1f ms late from %s", thread_words(words, cause->thread), cause->ms,
            call ? call : "a sleep");
    else
        put(words, "%s%s waited %.1f ms for a core", thread_words(words, cause->thread),
            cause->piece.flags & FW_PIECE_ON_DRIVER ? ", which does the software GPU's work," : "",
            cause->ms);
    static const char *const crowds[] = {
        [FW_CROWD_UNKNOWN] = "The capture does not show whose threads had the cores.",
        [FW_CROWD_OTHER_PROGRAMS] =
            "Other programs had the cores, so this is not the program's fault.",
        [FW_CROWD_OWN_THREADS] = "The program's other threads had the cores.",
        [FW_CROWD_PERHAPS_WORKERS] =
            "Other processes had the cores, perhaps the program's own workers.",
    };
    words->note = crowds[cause->crowd];
}

static void put_pause(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    if (cause->piece.resource == FW_ON_STOPPED) {
        put(words, "%s for %.1f ms",
            cause->piece.flags & FW_PIECE_MACHINE ? "The whole machine stood still"
                                                  : "The process was stopped",
            cause->ms);
        words->note = "This is not the program's doing.";
        return;
    }
    put(words, "%s %s for %.1f ms in %s", thread_words(words, cause->thread),
        cause->idled ? "idled" : "waited for input", cause->ms,
        cause->name ? cause->name : "a system call");
    words->note = "The program seems to have had nothing to draw.";
}

static void put_wait(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    uint32_t waker = cause->piece.waker - 1;
    put_call(words);
    bool locks = cause->piece.call_kind == FW_CALL_LOCK;
    if (locks && cause->count > 3)
        words->note = "Other threads kept taking the same lock.";
    else if (waker == FW_NO_THREAD)
        words->note =
            cause->slow.count ? "Nothing shows who ended that wait." : "Nothing ended that wait.";
    else if (!cause->slow.count)
        words->note =
            fw_arena_printf(words->analysis->arena, "It waits for %s%s.",
                            waker == cause->thread ? "itself" : thread_words(words, waker),
                            locks ? ", which holds the lock" : "");
    else
        words->note = fw_arena_printf(
            words->analysis->arena, "That wait was ended by %s, %s.", thread_words(words, waker),
            cause->unusual_wait ? "which usual frames do not wait for there"
                                : "of which nothing is known before it");
}

static void put_parts(struct words *words)
{
    static const char *const unnamed[FW_RESOURCE_COUNT] = {
        [FW_ON_UNKNOWN] = "nothing that was recorded",
        [FW_ON_CPU] = "the program's own code",
        [FW_ON_READY] = "waiting for a core",
        [FW_ON_GPU] = "GPU work",
        [FW_ON_STOPPED] = "being stopped",
        [FW_ON_PROGRAM] = "the program",
    };
    put(words, "No one thing holds half of the extra time");
    for (size_t i = 0; i < FW_MOST_PARTS && words->cause->parts[i].excess_ms > 0; i++) {
        const struct fw_cause_part *part = &words->cause->parts[i];
        const char *name = part->name ? part->name : unnamed[part->resource];
        put(words, "%s%.1f ms more in %s", i ? ", " : ": ", part->excess_ms,
            name ? name : "waiting");
    }
}

static void put_unexplained(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    const struct fw_piece *piece = &cause->piece;
    bool found = piece->end_ns != piece->start_ns;
    if (cause->cap_fps > 0)
        put(words,
            "The rate held at %.0f fps: a lower cap, as in a menu or a cut scene, or vsync at "
            "every second refresh",
            cause->cap_fps);
    else if (cause->tight_ms > 0)
        put(words,
            "The frame missed a refresh. Nothing in it stands out, but its work takes %.1f ms, "
            "which leaves none to spare",
            cause->tight_ms);
    else if (cause->may_be_vsync)
        put(words, "The extra time passed in a wait for the display. With vsync on, any delay "
                   "ends in one, and nothing shows what came late");
    else if (cause->idled)
        put(words,
            "The extra time passed in %s, where every frame idles, and nothing shows why it stayed "
            "there longer",
            cause->name);
    else if (piece->flags & FW_PIECE_SENSORS)
        put(words, "The recorder was reading the GPU's sensors, which can hold a driver up, so the "
                   "program is not blamed");
    else if (piece->flags & FW_PIECE_LOST)
        put(words, "What %s did then was dropped from the recording",
            fw_thread_name(words->capture, words->analysis->arena, piece->thread));
    else if (piece->flags & FW_PIECE_BUSY_COUNTS_FLIP)
        put(words, "The GPU's busy time fills every frame of this capped run, so it cannot show "
                   "whether the GPU was late");
    else if (cause->parts[0].name && !(cause->parts[0].excess_ms > 0))
        put(words, "The extra time is in %s, but no zone inside that holds half of it",
            cause->parts[0].name);
    else if (piece->flags & FW_PIECE_UNCLOCKED && cause->name)
        put(words,
            "The extra time is in %s, and nothing shows whether that worked or waited for the GPU",
            cause->name);
    else if (piece->flags & FW_PIECE_UNCLOCKED)
        put(words, "The extra time is in no zone or call");
    else if (found && piece->thread != FW_NO_THREAD)
        put(words, "%s was off its core, in nothing that was recorded",
            thread_words(words, piece->thread));
    /* In a stretch, the neighbours that give the usual latency are slow too. */
    else if (piece->flags & FW_PIECE_BY_LATENCY && cause->slow.count == 1)
        put(words, "The time passed outside Present, and the GPU had finished the frames before it "
                   "as usual");
    else if (found || !words->capture->detail)
        put(words, "Frame times alone do not show where the time went");
    else
        put_parts(words);
}

static void put_chain(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    bool by_timing = false;
    for (size_t i = cause->chain_length; i-- > 0;) {
        const struct fw_chain_link *link = &cause->chain[i];
        const char *thread = thread_words(words, link->thread);
        const char *wait = fw_wait_name(words->capture, link);
        by_timing |= link->basis == FW_BY_TIMING;
        if (link->for_gil)
            put(words,
                i + 1 == cause->chain_length ? ", holding the GIL that %s waited for"
                                             : ", which held the GIL that %s waited for",
                thread);
        else if (link->thread == cause->thread ||
                 (link->target == FW_NO_THREAD && i + 1 == cause->chain_length))
            put(words, ", and %s waited in %s", thread, wait);
        else if (i + 1 == cause->chain_length)
            put(words, " while %s waited for it in %s", thread, wait);
        else
            put(words, ", which held up %s", thread);
    }
    put(words, by_timing ? " (linked by timing)." : ".");
}

static void put_subject(struct words *words)
{
    const struct fw_cause *cause = words->cause;
    if (cause->kind == FW_CAUSE_UNEXPLAINED)
        put_unexplained(words);
    else if (cause->chore)
        put_chore(words);
    else if (cause->kind == FW_CAUSE_PAUSED)
        put_pause(words);
    else if (cause->kind == FW_CAUSE_PREEMPTED)
        put_preemption(words);
    else if (cause->kind == FW_CAUSE_GPU_WORK)
        put_gpu_work(words);
    else if (cause->kind == FW_CAUSE_THROTTLED)
        put_clock_fall(words);
    else if (cause->kind == FW_CAUSE_COMPILE && cause->thread == FW_NO_THREAD)
        put(words, "Pipelines were being compiled for %.1f ms of the frame", cause->ms);
    else if (cause->kind == FW_CAUSE_LOCK)
        put_wait(words);
    else if (cause->piece.resource == FW_ON_PROGRAM)
        put_late_program(words);
    else if (cause->piece.resource != FW_ON_CPU &&
             (cause->kind == FW_CAUSE_PRESENT || cause->kind == FW_CAUSE_GPU_WAIT))
        put_graphics_wait(words);
    else
        put_work(words);
}

const char *fw_cause_evidence(const struct fw_analysis *analysis, const struct fw_cause *cause)
{
    const struct fw_frames *frames = &analysis->capture->frames;
    struct words words = {analysis, analysis->capture, cause};
    put_subject(&words);
    put_chain(&words);
    if (words.note)
        put(&words, " %s", words.note);
    if (cause->missed_refresh)
        put(&words, " The frame then missed a refresh, and waited for the next.");
    if (cause->slow.count == 1 && cause->frame < cause->slow.first &&
        cause->kind != FW_CAUSE_GPU_WORK &&
        cause->start_ns < frames->start_ns[cause->slow.first] - 3 * FW_NS_PER_MS)
        put(&words, " That began in frame %" PRId64 ".", fw_frame_number(frames, cause->frame));
    if (cause->beside_profiler)
        put(&words, " The profiler did work of its own then, and may be to blame.");
    struct fw_note hardware = {0};
    if (cause->slow.count)
        hardware = fw_telemetry_during(analysis, cause->slow.first, cause->slow.count);
    /* What held a clock down is still worth telling. */
    if (cause->kind == FW_CAUSE_THROTTLED && hardware.kind == FW_NOTE_CLOCK_FELL)
        hardware.kind = FW_NOTE_AT_LIMIT;
    if (hardware.kind && *fw_note_text(analysis->arena, &hardware))
        put(&words, " %s", fw_note_text(analysis->arena, &hardware));
    const char *evidence = fw_arena_text(analysis->arena, words.text.data, words.text.length);
    fw_buffer_release(&words.text);
    return evidence;
}

#include "analyze/account/totals.h"

enum {
    gpu = FW_MOST_STAGES, /* As a stage. */
    lag_frames = 3,       /* A stage's time may be written this many rows from its frame's. */
};
/* A stage with less of a usual frame is not what the frame waits for. */
static const double limiting_share = 0.8;
/* A less sure measure of a stage must exceed a surer one of another by this. */
static const double doubt_ratio = 1.1;

/* Surest first. A GPU's time can hold gaps, and a thread's span its waits for the GPU. */
enum measure {
    measured_work,
    gpu_time,
    likely_work,
    work_and_waits,
    measure_count,
    subsystems = measure_count,
    subsystems_and_waits,
};

struct reading {
    double ms;
    size_t frame; /* The row that it is from. */
};

const struct fw_subsystem *fw_subsystems_of(const struct fw_capture *capture,
                                            struct fw_arena *arena)
{
    const struct fw_totals *totals = &capture->totals;
    if (!totals->names.count)
        return NULL;
    struct fw_subsystem *all = fw_arena_alloc(arena, totals->names.count, sizeof *all);
    for (size_t i = 0; i < totals->names.count; i++) {
        fw_str name = totals->names.items[i].name;
        all[i] =
            (struct fw_subsystem){{.key = i + 1, .name = name},
                                  fw_work_of_chore(fw_chore_of(fw_capture_text(capture, name)))};
    }
    return all;
}

static uint32_t thread_of(uint32_t stage)
{
    return stage == gpu ? FW_NO_THREAD : stage;
}

static struct fw_frame_totals totals_at(const struct fw_capture *capture, size_t frame)
{
    return fw_totals_of(&capture->totals, fw_frame_number(&capture->frames, frame));
}

static double measure_ms(const struct fw_capture *capture, size_t frame, uint32_t stage,
                         enum measure measure)
{
    double ms[FW_TOTAL_KIND_COUNT] = {0};
    struct fw_frame_totals totals = totals_at(capture, frame);
    FW_EACH (total, totals) {
        const struct fw_total_name *name = &capture->totals.names.items[total->name];
        ms[name->kind] += name->thread == thread_of(stage) ? total->ms : 0;
    }
    if (measure >= subsystems)
        return ms[FW_TOTAL_WORK] + (measure == subsystems_and_waits ? ms[FW_TOTAL_WAIT] : 0);
    if (stage == gpu) {
        double busy_ms = fw_frame_value(&capture->frames, FW_COLUMN_GPU_BUSY_MS, frame);
        return isnan(busy_ms) ? ms[FW_TOTAL_WORK] : busy_ms;
    }
    double work_ms = fmax(ms[FW_TOTAL_BUSY], ms[FW_TOTAL_WORK]);
    double waits_ms = ms[FW_TOTAL_WAIT] + ms[FW_TOTAL_IDLE];
    double room_ms = waits_ms > 0 ? fw_ms(capture->frames.duration_ns[frame]) - waits_ms : INFINITY;
    if (measure != measured_work)
        work_ms = fmax(work_ms, fmin(ms[FW_TOTAL_SPAN], room_ms));
    return work_ms + (measure == work_and_waits ? ms[FW_TOTAL_WAIT] : 0);
}

double fw_stage_work_ms(const struct fw_capture *capture, size_t frame, uint32_t thread)
{
    return measure_ms(capture, frame, thread, likely_work);
}

/* The most in any row within reach, less what that row's own frame lost. */
static struct reading most_near(struct fw_totals_frame to, size_t reach, double expected_ms,
                                uint32_t stage, enum measure measure)
{
    const struct fw_frames *frames = &to.capture->frames;
    struct reading most = {measure_ms(to.capture, to.frame, stage, measure), to.frame};
    for (size_t i = to.frame > reach ? to.frame - reach : 0;
         reach && i <= to.frame + reach && i < frames->count; i++) {
        double ms = measure_ms(to.capture, i, stage, measure) -
                    fmax(0, fw_ms(frames->duration_ns[i]) - expected_ms);
        if (fw_stands_out(ms, most.ms))
            most = (struct reading){ms, i};
    }
    return most;
}

static void add(struct fw_totals_frame to, struct fw_piece piece)
{
    if (!(piece.ms > 0))
        return;
    piece.ms *= to.weight;
    piece.start_ns = to.capture->frames.start_ns[to.frame];
    piece.end_ns = fw_frame_end_ns(&to.capture->frames, to.frame);
    piece.basis = FW_BY_TIMING;
    FW_PUSH(to.account->pieces, piece);
}

/* Shares `ms` out over the stage's subsystems in the row at that index. The rest has no name. */
static void add_stage(struct fw_totals_frame to, uint32_t stage, double ms, size_t row,
                      bool with_waits)
{
    struct fw_piece whole = {ms, .thread = thread_of(stage), .pool = stage == gpu ? 0 : stage + 1,
                             .resource = stage == gpu ? FW_ON_GPU : FW_ON_CPU};
    double parts_ms =
        measure_ms(to.capture, row, stage, with_waits ? subsystems_and_waits : subsystems);
    struct fw_frame_totals totals = totals_at(to.capture, row);
    FW_EACH (total, totals) {
        const struct fw_total_name *name = &to.capture->totals.names.items[total->name];
        bool waits = with_waits && name->kind == FW_TOTAL_WAIT;
        if (name->thread != whole.thread || !(waits || name->kind == FW_TOTAL_WORK))
            continue;
        struct fw_piece piece = whole;
        piece.ms = total->ms * fmin(1, ms / parts_ms);
        whole.ms -= piece.ms;
        if (waits) {
            piece.resource = FW_ON_THREAD;
            piece.name = name->name;
        } else {
            piece.zone = &to.subsystems[total->name].zone;
            piece.work = stage == gpu ? FW_WORK_OWN : to.subsystems[total->name].work;
        }
        add(to, piece);
    }
    add(to, whole);
}

void fw_add_totals(struct fw_totals_frame to, double expected_ms)
{
    double frame_ms = fw_ms(to.capture->frames.duration_ns[to.frame]);
    bool slow = fw_stands_out(frame_ms, expected_ms);
    size_t reach = slow ? lag_frames : 0;
    double longest_ms = 0;
    uint32_t longest = 0;
    enum measure by = measured_work;
    for (enum measure measure = 0; measure < measure_count; measure++)
        for (uint32_t stage = 0; stage <= gpu; stage++) {
            if ((stage == gpu) != (measure == gpu_time))
                continue;
            double ms = fmin(frame_ms, most_near(to, reach, expected_ms, stage, measure).ms);
            if (ms > longest_ms * (measure == by ? 1 : doubt_ratio)) {
                longest_ms = ms;
                longest = stage;
                by = measure;
            }
        }
    if (longest_ms < limiting_share * fmin(frame_ms, expected_ms))
        longest_ms = 0;
    else
        add_stage(to, longest, longest_ms,
                  most_near(to, reach, expected_ms, longest,
                            by == work_and_waits ? subsystems_and_waits : subsystems)
                      .frame,
                  by == work_and_waits);
    add(to, (struct fw_piece){frame_ms - longest_ms, .thread = FW_NO_THREAD});
}

void fw_add_all_totals(struct fw_totals_frame to)
{
    for (uint32_t stage = 0; stage <= gpu; stage++)
        add_stage(to, stage, fw_stage_work_ms(to.capture, to.frame, stage), to.frame, false);
}

#include "analyze/account/columns.h"

#include "analyze/frames/readings.h"
#include "analyze/frames/rhythm.h"
#include "analyze/rules/counters/investigation.h"
#include "knowledge/calls.h"
#include "knowledge/signs.h"

enum {
    queue_depth = 3, /* The GPU's work on a frame can delay a present this many frames later. */
    neighbours = 9,
};
/* With nearly a frame of work queued behind each present, the GPU never runs dry. */
static const double queued_frames = 0.9;

/* Two growths that differ by less than this share are one. */
static const double same_growth = 0.25;

struct row {
    const struct fw_columns *columns;
    const struct fw_capture *capture;
    struct fw_account *account;
    size_t frame;
    double ms, excess_ms, weight;
    double left_ms;
};

const struct fw_zone *fw_pass_zones(const struct fw_capture *capture, struct fw_arena *arena)
{
    const struct fw_gpu_profile *profile = &capture->gpu_profile;
    struct fw_zone *zones = fw_arena_alloc(arena, profile->passes.count + 1, sizeof *zones);
    for (size_t i = 0; i < profile->passes.count; i++) {
        const struct fw_timed_pass *pass = &profile->passes.items[i];
        const struct fw_zone *outer = pass->parent == FW_NO_PARENT ? NULL : &zones[pass->parent];
        zones[i] = (struct fw_zone){outer, .key = i + 1, .name = pass->name,
                                    .depth = outer ? outer->depth + 1 : 0,
                                    .limiter = fw_limiter_of(profile, pass, arena)};
    }
    return zones;
}

static void add(struct row *row, struct fw_piece piece)
{
    const struct fw_frames *frames = &row->capture->frames;
    if (!(piece.ms > 0 && row->left_ms > 0))
        return;
    piece.ms = fmin(piece.ms, row->left_ms);
    row->left_ms -= piece.ms;
    piece.ms *= row->weight;
    piece.start_ns = piece.start_ns ? piece.start_ns : frames->start_ns[row->frame];
    piece.end_ns = fw_frame_end_ns(frames, row->frame);
    piece.thread = FW_NO_THREAD;
    piece.basis = FW_BY_TIMING;
    FW_PUSH(row->account->pieces, piece);
}

/* A GPU Trace may have passes but no counter of its load. */
static double busy_ms(const struct fw_capture *capture, size_t frame)
{
    double ms = fw_frame_value(&capture->frames, FW_COLUMN_GPU_BUSY_MS, frame), passes_ms = 0;
    for (size_t i = 0; isnan(ms) && i < capture->gpu_profile.passes.count; i++)
        if (capture->gpu_profile.passes.items[i].parent == FW_NO_PARENT)
            passes_ms += fw_profile_pass_ms(capture, i, frame);
    return passes_ms > 0 ? passes_ms : ms;
}

static void add_gpu_work(struct row *row, size_t frame, double ms)
{
    const struct fw_gpu_profile *profile = &row->capture->gpu_profile;
    struct fw_piece piece = {ms, .start_ns = row->capture->frames.start_ns[frame],
                             .resource = FW_ON_GPU};
    double *own_ms = fw_alloc(profile->passes.count + 1, sizeof *own_ms);
    for (size_t i = profile->passes.count; i-- > 0;) {
        uint32_t parent = profile->passes.items[i].parent;
        double whole_ms = fw_profile_pass_ms(row->capture, i, frame);
        struct fw_piece pass = piece;
        pass.ms = whole_ms + own_ms[i];
        pass.zone = &row->columns->passes[i];
        add(row, pass);
        *(parent == FW_NO_PARENT ? &piece.ms : &own_ms[parent]) -= whole_ms;
    }
    free(own_ms);
    add(row, piece);
}

struct demand {
    double ms;
    size_t frame;
};

/* The longest that this frame or one still in flight needed, less what has been lost to it. */
static struct demand demand_of(const struct row *row, enum fw_frame_column column, size_t nearest,
                               size_t furthest)
{
    const struct fw_frames *frames = &row->capture->frames;
    struct demand most = {NAN, row->frame};
    double lost_ms = 0;
    for (size_t back = 0; back <= furthest && back <= row->frame; back++) {
        size_t frame = row->frame - back;
        double ms = column == FW_COLUMN_GPU_BUSY_MS ? busy_ms(row->capture, frame)
                                                    : fw_frame_value(frames, column, frame);
        lost_ms +=
            back ? fmax(0, fw_ms(frames->duration_ns[frame]) - row->columns->expected_ms) : 0;
        if (back >= nearest && (back == nearest || ms - lost_ms > most.ms))
            most = (struct demand){ms - lost_ms, frame};
    }
    return most;
}

static double usual_ms(const struct row *row, enum fw_frame_column column)
{
    const struct fw_frames *frames = &row->capture->frames;
    size_t first = row->frame > neighbours ? row->frame - neighbours : 0;
    size_t end =
        row->frame + neighbours < frames->count ? row->frame + neighbours + 1 : frames->count;
    return fw_column_median(frames, column, first, end - first);
}

static bool explains(const struct row *row, double ms, double usual)
{
    return row->excess_ms > 0 &&
           2 * (ms - fmax(usual, row->columns->expected_ms)) >= row->excess_ms;
}

/* Compiles that go on beside usual frames as well hold none of them up. */
static void add_compiles(struct row *row)
{
    const struct fw_frames *frames = &row->capture->frames;
    struct fw_frame_range around = row->columns->around;
    double ms = fw_frame_value(frames, FW_COLUMN_COMPILE_MS, row->frame);
    if (!(row->excess_ms > 0 && 2 * ms >= row->excess_ms))
        return;
    size_t busy = 0;
    for (size_t i = around.first; i < around.first + around.count; i++)
        busy += 2 * fw_frame_value(frames, FW_COLUMN_COMPILE_MS, i) > fw_ms(frames->duration_ns[i]);
    if (2 * busy < around.count)
        add(row, (struct fw_piece){ms, .resource = FW_ON_CPU, .work = FW_WORK_COMPILE});
}

/* `rest` is what the time outside Present went to. */
static void add_program(struct row *row, enum fw_resource rest, uint16_t flags)
{
    add_compiles(row);
    /* A time between presents holds the present before it; one between their ends, its own. */
    add(row, (struct fw_piece){demand_of(row, FW_COLUMN_PRESENT_MS, 0, row->excess_ms > 0).ms,
                               .resource = FW_ON_DISPLAY, .call_kind = FW_CALL_PRESENT});
    add(row, (struct fw_piece){INFINITY, .resource = (uint8_t)rest, .flags = flags});
}

static void by_busy_time(struct row *row)
{
    const struct fw_columns *columns = row->columns;
    struct demand gpu =
        demand_of(row, FW_COLUMN_GPU_BUSY_MS, 0, row->excess_ms > 0 ? queue_depth : 0);
    bool vsync = fw_asks_for_vsync(row->capture);
    bool missed_refresh =
        vsync && gpu.ms > columns->expected_ms &&
        row->ms < 1.1 * ceil(gpu.ms / columns->expected_ms) * columns->expected_ms;
    bool has_load =
        !isnan(fw_frame_value(&row->capture->frames, FW_COLUMN_GPU_BUSY_MS, row->frame));
    /* Where the CPU and the GPU take turns, a frame grows by as much as the GPU's work does. */
    bool takes_turns =
        row->excess_ms > 0 && has_load &&
        fabs((gpu.ms - usual_ms(row, FW_COLUMN_GPU_BUSY_MS)) / row->excess_ms - 1) < same_growth;
    if (gpu.ms < FW_GPU_MOSTLY_BUSY * row->ms && !explains(row, gpu.ms, 0) && !missed_refresh &&
        !takes_turns && has_load) {
        add_program(row, FW_ON_PROGRAM, 0);
    } else if (columns->locked &&
               usual_ms(row, FW_COLUMN_GPU_BUSY_MS) >= FW_GPU_SATURATED * columns->expected_ms &&
               fw_signs_of(fw_capture_fact(row->capture, FW_FACT_PRESENT_MODE)) &
                   FW_SIGN_COUNTS_FLIP) {
        add_program(row, FW_ON_UNKNOWN, FW_PIECE_BUSY_COUNTS_FLIP);
    } else {
        add_gpu_work(row, gpu.frame, gpu.ms);
        add(row, (struct fw_piece){INFINITY, .resource = vsync ? FW_ON_DISPLAY : FW_ON_UNKNOWN});
    }
}

static bool by_load(struct row *row)
{
    double load = row->columns->averaged ? fw_gpu_share(row->capture, row->frame, 1) : NAN;
    if (load >= FW_GPU_MOSTLY_BUSY)
        add(row, (struct fw_piece){INFINITY, .resource = FW_ON_GPU, .flags = FW_PIECE_BY_LOAD});
    else if (!isnan(load))
        add_program(row, load >= FW_GPU_WELL_USED ? FW_ON_UNKNOWN : FW_ON_PROGRAM,
                    FW_PIECE_BY_LOAD);
    return !isnan(load);
}

static void by_latency(struct row *row)
{
    /* A frame's own latency comes after it. */
    double ms =
        demand_of(row, FW_COLUMN_RENDER_LATENCY_MS, 1, row->excess_ms > 0 ? queue_depth : 1).ms;
    double usual = row->excess_ms > 0 ? usual_ms(row, FW_COLUMN_RENDER_LATENCY_MS) : ms;
    bool queued =
        row->excess_ms > 0
            ? explains(row, ms, usual) || (row->columns->averaged && ms >= queued_frames * row->ms)
            : ms >= queued_frames * row->ms && !fw_asks_for_vsync(row->capture);
    if (queued)
        add(row, (struct fw_piece){ms, .resource = FW_ON_GPU_WAIT, .flags = FW_PIECE_BY_LATENCY});
    bool on_time = ms - usual <= same_growth * row->excess_ms;
    add_program(row, FW_ON_UNKNOWN, on_time ? FW_PIECE_BY_LATENCY : 0);
}

void fw_add_columns(const struct fw_columns *columns, struct fw_account *account, size_t frame,
                    double weight)
{
    const struct fw_capture *capture = columns->analysis->capture;
    double ms = fw_ms(capture->frames.duration_ns[frame]);
    double excess_ms = fw_stands_out(ms, columns->expected_ms) ? ms - columns->expected_ms : 0;
    struct row row = {columns, capture, account, frame, ms, excess_ms, weight, ms};
    if (columns->subsystems)
        fw_add_totals(
            (struct fw_totals_frame){capture, columns->subsystems, account, frame, weight},
            columns->expected_ms);
    else if (!isnan(busy_ms(capture, frame)))
        by_busy_time(&row);
    else if (!by_load(&row))
        by_latency(&row);
}

void fw_add_all_work(const struct fw_columns *columns, struct fw_account *account, size_t frame,
                     double weight)
{
    const struct fw_capture *capture = columns->analysis->capture;
    struct row row = {columns, capture, account, frame, .weight = weight, .left_ms = INFINITY};
    if (columns->subsystems)
        fw_add_all_totals(
            (struct fw_totals_frame){capture, columns->subsystems, account, frame, weight});
    else if (!isnan(busy_ms(capture, frame)))
        add_gpu_work(&row, frame, busy_ms(capture, frame));
}

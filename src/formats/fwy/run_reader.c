#include "formats/fwy/run_reader.h"

#include "formats/fwy/frames_reader.h"
#include "formats/fwy/join.h"
#include "formats/fwy/reader.h"
#include "knowledge/calls.h"

struct turns {
    FW_ARRAY(struct fw_fwy_turn) all;
    struct fw_map by_process; /* To an index plus 1. */
};

/* Its turn is empty until a part widens it. `capture` may be NULL for a new one. */
static bool read_process(struct fw_fwy_file *file, uint32_t process, struct fw_capture *capture,
                         struct turns *turns, struct fw_error *err)
{
    int64_t *place = fw_map_slot(&turns->by_process, process);
    if (*place)
        return true;
    capture = capture ? capture : fw_capture_new();
    FW_PUSH(turns->all, (struct fw_fwy_turn){capture, FW_MAX_TIME_NS, -FW_MAX_TIME_NS});
    *place = (int64_t)turns->all.count;
    return fw_fwy_read(file, process, capture, err);
}

static struct fw_fwy_turn *turn_of(const struct turns *turns, const struct fw_fwy_series *series)
{
    return &turns->all.items[fw_map_get(&turns->by_process, series->process, 1) - 1];
}

static void share_out_time(const struct turns *turns, const fw_fwy_series_list *parts)
{
    int64_t from_ns = -FW_MAX_TIME_NS;
    for (size_t i = 0; i < parts->count; i++) {
        struct fw_fwy_turn *turn = turn_of(turns, parts->items[i]);
        turn->capture->pid = parts->items[i]->pid;
        turn->from_ns = fw_min_i64(turn->from_ns, from_ns);
        turn->to_ns = i + 1 < parts->count
                          ? fw_min_i64(parts->items[i]->last_ns, parts->items[i + 1]->first_ns)
                          : FW_MAX_TIME_NS;
        from_ns = turn->to_ns + 1;
    }
}

/* For a file that does not say. No program ends by itself while it waits to present for a lock;
 * any other wait may be that of a thread that was told to rest. */
static int64_t infer_interruption(const struct fw_capture *capture, int64_t last_present_ns)
{
    struct fw_timeline end = {0};
    fw_capture_window(capture, capture->end_ns, capture->end_ns, &end);
    int64_t interrupted_ns = 0;
    FW_EACH (span, end.spans)
        if (span->flags & FW_SPAN_UNFINISHED && span->kind == FW_CALL_LOCK &&
            span->thread == capture->frame_thread && span->start_ns >= last_present_ns)
            interrupted_ns = span->end_ns;
    fw_timeline_release(&end);
    return interrupted_ns;
}

static int64_t last_frame_end_ns(const struct fw_frames *frames)
{
    return frames->count ? fw_frame_end_ns(frames, frames->count - 1) : 0;
}

/* Inspected frames at the end are not a freeze after the last one that counts. */
static void set_inspected_apart(struct fw_capture *capture)
{
    int64_t end_ns = last_frame_end_ns(&capture->frames);
    fw_set_inspected_apart(&capture->inspection, &capture->frames);
    if (last_frame_end_ns(&capture->frames) != end_ns)
        capture->interrupted_ns = 0;
}

bool fw_fwy_read_run(struct fw_fwy_file *file, const struct fw_fwy_contents *contents,
                     const struct fw_fwy_succession *run, struct fw_capture *capture,
                     struct fw_error *err)
{
    struct turns turns = {0};
    bool ok = read_process(file, run->main->process, capture, &turns, err) &&
              fw_fwy_read_frames(file, run, capture, err);
    FW_EACH (part, run->parts)
        ok = ok && read_process(file, (*part)->process, NULL, &turns, err);
    FW_EACH (notes, contents->notes)
        ok = ok && read_process(file, *notes, NULL, &turns, err);

    if (ok) {
        const struct fw_fwy_series *first = run->parts.items[0];
        const struct fw_fwy_series *last = run->parts.items[run->parts.count - 1];
        bool began = first->tells_of_run ? turn_of(&turns, first)->capture->began_with_program
                                         : first->surface == 1;
        capture->began_with_program = began && first->first_number == 0;
        capture->interrupted_ns = last->closed ? 0 : turn_of(&turns, last)->capture->interrupted_ns;
        share_out_time(&turns, &run->parts);
        fw_fwy_join(turns.all.items, turns.all.count);
        if (!last->tells_of_run && last->frames)
            capture->interrupted_ns = infer_interruption(capture, last->last_ns);
        set_inspected_apart(capture);
    } else {
        for (size_t i = 1; i < turns.all.count; i++)
            fw_capture_free(turns.all.items[i].capture);
    }
    FW_RELEASE(turns.all);
    fw_map_release(&turns.by_process);
    return ok;
}

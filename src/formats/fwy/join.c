#include "formats/fwy/join.h"

/* What one process's ids are in the joined capture. The first process keeps its own. */
struct member {
    struct fw_detail_source source;
    int64_t from_ns, to_ns;
    struct fw_capture *capture; /* Its source reads this. NULL for the first process. */
    fw_str *strings;
    uint32_t *threads, *queues;
    fw_stack stacks_before;
};

struct joined {
    FW_ARRAY(struct member) members;
    struct fw_timeline loaded[FW_LANES];
};

static fw_stack stack_of(const struct member *member, fw_stack stack)
{
    return stack ? stack + member->stacks_before : 0;
}

static uint32_t thread_of(const struct member *member, uint32_t thread)
{
    return thread == FW_NO_THREAD ? thread : member->threads[thread];
}

static void translate(const struct member *member, struct fw_timeline *timeline)
{
    FW_EACH (span, timeline->spans) {
        span->name = member->strings[span->name];
        span->thread = thread_of(member, span->thread);
        span->stack = stack_of(member, span->stack);
    }
    FW_EACH (link, timeline->links) {
        link->object_type = member->strings[link->object_type];
        link->name = member->strings[link->name];
        link->thread = thread_of(member, link->thread);
        link->stack = stack_of(member, link->stack);
    }
    FW_EACH (span, timeline->gpu_spans) {
        span->name = member->strings[span->name];
        span->queue = member->queues[span->queue];
        span->submitter = thread_of(member, span->submitter - 1) + 1;
    }
    FW_EACH (sample, timeline->samples) {
        sample->call = member->strings[sample->call];
        sample->thread = thread_of(member, sample->thread);
        sample->stack = stack_of(member, sample->stack);
    }
    FW_EACH (slice, timeline->slices)
        slice->thread = thread_of(member, slice->thread);
    FW_EACH (count, timeline->call_counts)
        count->name = member->strings[count->name];
}

static bool load(void *context, unsigned lane, int64_t from_ns, int64_t to_ns,
                 struct fw_timeline *out, struct fw_error *err)
{
    struct joined *joined = context;
    FW_EACH (member, joined->members) {
        int64_t own_from_ns = fw_max_i64(from_ns, member->from_ns);
        int64_t own_to_ns = fw_min_i64(to_ns, member->to_ns);
        if (own_from_ns > own_to_ns)
            continue;
        fw_timeline_clear(&joined->loaded[lane]);
        joined->loaded[lane].unwanted = out->unwanted;
        if (!member->source.load(member->source.context, lane, own_from_ns, own_to_ns,
                                 &joined->loaded[lane], err))
            return false;
        if (member->strings)
            translate(member, &joined->loaded[lane]);
        fw_timeline_copy_range(out, &joined->loaded[lane], from_ns, to_ns);
    }
    return true;
}

static void close_joined(void *context)
{
    struct joined *joined = context;
    FW_EACH (member, joined->members) {
        member->source.close(member->source.context);
        fw_capture_free(member->capture);
        free(member->strings);
        free(member->threads);
        free(member->queues);
    }
    FW_RELEASE(joined->members);
    for (int i = 0; i < FW_LANES; i++)
        fw_timeline_release(&joined->loaded[i]);
    free(joined);
}

static void add_symbols(struct fw_capture *into, const struct fw_capture *from,
                        struct member *member)
{
    fw_str *strings = member->strings = fw_alloc(from->strings.texts.count + 1, sizeof(fw_str));
    for (fw_str id = 1; id <= from->strings.texts.count; id++)
        strings[id] = fw_intern_text(&into->strings, fw_capture_text(from, id));
    member->stacks_before = (fw_stack)into->stacks.frames.count;
    FW_EACH (own, from->stacks.frames) {
        struct fw_stack_frame frame = *own;
        frame.caller = stack_of(member, frame.caller);
        frame.function = strings[frame.function];
        frame.file = strings[frame.file];
        frame.module = strings[frame.module];
        frame.build_id = strings[frame.build_id];
        FW_PUSH(into->stacks.frames, frame);
    }
}

static void add_threads(struct fw_capture *into, const struct fw_capture *from,
                        struct member *member)
{
    member->threads = fw_alloc(from->threads.count + 1, sizeof(uint32_t));
    uint32_t before = (uint32_t)into->threads.count;
    for (size_t i = 0; i < from->threads.count; i++) {
        struct fw_thread thread = from->threads.items[i];
        /* The main threads take turns at one job, and after an exec they are one. */
        uint32_t same = thread.tid == from->pid ? 0 : before;
        while (same < before && into->threads.items[same].tid != into->pid)
            same++;
        member->threads[i] = same < before ? same : (uint32_t)into->threads.count;
        thread.name = member->strings[thread.name];
        if (same == before)
            FW_PUSH(into->threads, thread);
    }
    for (size_t i = before; i < into->threads.count; i++)
        into->threads.items[i].starter = thread_of(member, into->threads.items[i].starter - 1) + 1;
}

static void add_queues(struct fw_capture *into, const struct fw_capture *from,
                       struct member *member)
{
    member->queues = fw_alloc(from->queues.count + 1, sizeof(uint32_t));
    for (size_t i = 0; i < from->queues.count; i++) {
        struct fw_queue queue = from->queues.items[i];
        queue.name = member->strings[queue.name];
        uint32_t *same = &member->queues[i];
        while (*same < into->queues.count && into->queues.items[*same].name != queue.name)
            ++*same;
        if (*same == into->queues.count)
            FW_PUSH(into->queues, queue);
    }
}

/* Each process counts its steps from 1. */
static uint32_t last_step(const struct fw_inspection *inspection)
{
    uint32_t last = 0;
    FW_EACH (draw, inspection->draws)
        last = draw->step > last ? draw->step : last;
    FW_EACH (frame, inspection->frames)
        last = frame->step > last ? frame->step : last;
    return last;
}

static void move_inspection(struct fw_inspection *into, struct fw_inspection *from,
                            const struct member *member)
{
    const fw_str *strings = member->strings;
    uint32_t steps = last_step(into);
    FW_EACH (frame, from->frames) {
        frame->step += frame->step ? steps : 0;
        frame->first += steps;
        FW_PUSH(into->frames, *frame);
    }
    FW_EACH (draw, from->draws) {
        draw->step += steps;
        draw->call = strings[draw->call];
        draw->pass = strings[draw->pass];
        draw->stack = stack_of(member, draw->stack);
        draw->state += draw->state ? (uint32_t)into->states.count : 0;
        FW_PUSH(into->draws, *draw);
    }
    FW_EACH (state, from->states) {
        state->shader_label = strings[state->shader_label];
        state->blend = strings[state->blend];
        state->depth_test = strings[state->depth_test];
        state->first_image += (uint32_t)into->images.count;
        FW_PUSH(into->states, *state);
    }
    FW_EACH (image, from->images) {
        image->label = strings[image->label];
        image->format = strings[image->format];
        FW_PUSH(into->images, *image);
    }
    FW_EACH (picture, from->pictures) {
        picture->step += steps;
        picture->pass = strings[picture->pass];
        FW_PUSH(into->pictures, *picture);
        picture->rgb = NULL;
    }
    fw_inspection_release(from);
}

static void add_surroundings(struct fw_capture *into, const struct fw_fwy_turn *turn)
{
    const struct fw_capture *from = turn->capture;
    FW_EACH (own, from->counters) {
        struct fw_counter *counter =
            fw_capture_counter(into, own->kind, fw_capture_text(from, own->name));
        FW_EACH (point, own->points)
            if (point->time_ns >= turn->from_ns && point->time_ns <= turn->to_ns)
                FW_PUSH(counter->points, *point);
    }
    FW_EACH (interruption, from->interruptions)
        if (interruption->end_ns >= turn->from_ns && interruption->start_ns <= turn->to_ns)
            FW_PUSH(into->interruptions, *interruption);
    FW_EACH (kept, from->kept)
        FW_PUSH(into->kept, *kept);
    FW_EACH (missing, from->missing)
        fw_capture_add_missing(into, "%s", fw_capture_text(from, *missing));
    FW_EACH (warning, from->warnings)
        fw_capture_add_warning(into, warning->tag, "%s", fw_capture_text(from, warning->message));
    if (!from->detail)
        return;
    into->start_ns = into->detail ? fw_min_i64(into->start_ns, from->start_ns) : from->start_ns;
    into->end_ns = into->detail ? fw_max_i64(into->end_ns, from->end_ns) : from->end_ns;
    into->detail |= from->detail;
}

void fw_fwy_join(const struct fw_fwy_turn *turns, size_t count)
{
    if (count < 2)
        return;
    struct fw_capture *into = turns[0].capture;
    struct joined *joined = fw_alloc(1, sizeof *joined);
    for (const struct fw_fwy_turn *turn = turns; turn < turns + count; turn++) {
        struct member member = {turn->capture->source, turn->from_ns, turn->to_ns};
        turn->capture->source = (struct fw_detail_source){0};
        if (turn->capture != into) {
            add_symbols(into, turn->capture, &member);
            add_threads(into, turn->capture, &member);
            add_queues(into, turn->capture, &member);
            add_surroundings(into, turn);
            move_inspection(&into->inspection, &turn->capture->inspection, &member);
            member.capture = turn->capture;
        }
        FW_PUSH(joined->members, member);
    }
    into->source = (struct fw_detail_source){load, close_joined, joined};
}

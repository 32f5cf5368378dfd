#include "analyze/profile/groups.h"

#include "analyze/profile/flatten.h"
#include "knowledge/zones.h"

/* NVIDIA's own rule for leaving a frame out. */
static const double loading_factor = 5;
static const double loading_share = 0.1;
static const double least_share = 0.0005, symptom_share = 0.2, leading_share = 0.5;

/* A label is a group and this bit. */
enum {
    waits_for_gpu = 1 << 8,
    group_mask = waits_for_gpu - 1,
};

struct meaning {
    bool known, is_loop;
    uint8_t group;
    uint8_t symptom; /* From 1. */
};

struct times {
    int64_t own_ns[FW_GROUP_COUNT], wait_ns[FW_GROUP_COUNT], gpu_ns[FW_GROUP_COUNT];
    int64_t symptom_ns[FW_KIT_SYMPTOM_COUNT];
};

struct piece {
    int64_t start_ns, end_ns;
    uint8_t group;
};

struct splitter {
    const struct fw_capture *capture;
    struct fw_scan scan;
    enum fw_loop_zone loop; /* The main loop's zone. */
    uint32_t thread;
    int64_t loop_start_ns;
    bool by_samples; /* The loop has no zone, so nothing says which part launched a kernel. */
    struct meaning *meanings; /* For each string. */

    /* Of the window. */
    struct times *frames;
    size_t frame;
    FW_ARRAY(struct piece) pieces;

    struct times steady;
    int64_t steady_ns;
    fw_str symptom_zones[FW_KIT_SYMPTOM_COUNT];
};

/* False if the trace is neither Kit's nor Isaac Lab's. */
static bool recognise(struct splitter *s)
{
    bool has_kit_zones = false;
    for (fw_str name = 1; name <= s->capture->strings.texts.count; name++) {
        if (fw_capture_plain_name(s->capture, name) != name)
            continue;
        const char *text = fw_capture_text(s->capture, name);
        enum fw_loop_zone loop = fw_loop_zone_of(text);
        s->loop = loop >= FW_LOOP_APP_UPDATE && loop > s->loop ? loop : s->loop;
        has_kit_zones = has_kit_zones || fw_is_kit_zone(text);
    }
    return has_kit_zones || s->loop != FW_LOOP_NONE;
}

static const struct meaning *meaning_of(struct splitter *s, fw_str name)
{
    name = fw_capture_plain_name(s->capture, name);
    struct meaning *meaning = &s->meanings[name];
    if (name && !meaning->known) {
        const char *text = fw_capture_text(s->capture, name);
        const struct fw_kit_symptom *symptom = fw_kit_symptom_of(text);
        bool in_lab = s->loop == FW_LOOP_ENVIRONMENT_STEP;
        *meaning = (struct meaning){
            .known = true,
            .is_loop = s->loop != FW_LOOP_NONE && fw_loop_zone_of(text) == s->loop,
            .group = (uint8_t)(in_lab ? fw_lab_group_of(text) : fw_kit_group_of(text)),
            .symptom = (uint8_t)(symptom ? symptom - fw_kit_symptoms + 1 : 0)};
    }
    return meaning;
}

/* The innermost name with a group decides, but a reset keeps the physics and rendering that it
 * sets off. */
static uint8_t group_inside(uint8_t outer, uint8_t own)
{
    return own != FW_GROUP_NONE && outer != FW_GROUP_RESETS && outer != FW_GROUP_LOADING ? own
                                                                                         : outer;
}

/* A recording has the script's functions and the libraries where a trace has zones. */
static uint8_t group_of_stack(struct splitter *s, fw_stack stack)
{
    uint8_t group = FW_GROUP_NONE;
    const struct fw_stack_frame *frame;
    bool in_script = false;
    for (; (frame = fw_stack_top(&s->capture->stacks, stack)); stack = frame->caller) {
        bool is_script = fw_is_script(frame->language);
        group =
            group_inside(meaning_of(s, is_script ? frame->function : frame->module)->group, group);
        in_script |= is_script;
    }
    return in_script && (group == FW_GROUP_NONE || group == FW_GROUP_OTHER) ? FW_GROUP_PYTHON
                                                                            : group;
}

/* Presents can come from a thread of their own, and begin long before the main loop. */
static void find_loop(struct splitter *s)
{
    FW_EACH (span, s->scan.timeline.spans) {
        if (s->thread != FW_NO_THREAD)
            return;
        if (meaning_of(s, span->name)->is_loop) {
            s->thread = span->thread;
            s->loop_start_ns = span->start_ns;
        }
    }
    if (s->thread == FW_NO_THREAD && s->capture->detail & FW_HAS_SAMPLES &&
        s->loop == FW_LOOP_ENVIRONMENT_STEP) {
        s->thread = s->capture->frame_thread;
        s->by_samples = true;
    }
}

static bool is_wait(const struct fw_span *span)
{
    return span->flags & FW_SPAN_GPU_WAIT || span->kind == FW_CALL_WAIT ||
           span->kind == FW_CALL_LOCK || span->kind == FW_CALL_SLEEP;
}

/* A plain wait inside physics is a wait for physics. */
static uint32_t label_of(void *context, const struct fw_span *span, uint32_t outer)
{
    uint32_t group = group_inside(outer & group_mask, meaning_of(context, span->name)->group);
    bool is_open = group == FW_GROUP_NONE || group == FW_GROUP_OTHER;
    uint8_t scripted = is_open ? group_of_stack(context, span->stack) : FW_GROUP_NONE;
    if (scripted && !(scripted == FW_GROUP_PYTHON && is_wait(span)))
        group = scripted;
    else if (is_open && is_wait(span))
        group = FW_GROUP_WAITING;
    return group | (outer & waits_for_gpu) | (span->flags & FW_SPAN_GPU_WAIT ? waits_for_gpu : 0U);
}

static void add_piece(void *context, uint32_t label, int64_t start_ns, int64_t end_ns)
{
    struct splitter *s = context;
    const struct fw_frames *frames = &s->capture->frames;
    uint8_t group = (uint8_t)(label & group_mask);
    if (s->scan.timeline.gpu_spans.count || s->scan.timeline.samples.count)
        FW_PUSH(s->pieces, (struct piece){start_ns, end_ns, group});
    for (; s->frame < s->scan.frame_count; s->frame++) {
        size_t index = s->scan.first_frame + s->frame;
        int64_t frame_end_ns = fw_frame_end_ns(frames, index);
        int64_t ns = fw_overlap_ns(start_ns, end_ns, frames->start_ns[index], frame_end_ns);
        s->frames[s->frame].own_ns[group] += ns;
        s->frames[s->frame].wait_ns[group] += label & waits_for_gpu ? ns : 0;
        if (frame_end_ns >= end_ns)
            break;
    }
}

/* NULL outside the window. */
static struct times *frame_at(struct splitter *s, int64_t time_ns)
{
    size_t frame = fw_frames_at(&s->capture->frames, time_ns) - s->scan.first_frame;
    return fw_scan_owns(&s->scan, time_ns) && frame < s->scan.frame_count ? &s->frames[frame]
                                                                          : NULL;
}

static uint8_t group_at(const struct splitter *s, int64_t time_ns)
{
    size_t low = 0, high = s->pieces.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (s->pieces.items[middle].end_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    bool inside = low < s->pieces.count && s->pieces.items[low].start_ns < time_ns;
    return inside ? s->pieces.items[low].group : (uint8_t)FW_GROUP_NONE;
}

/* Launches return at once, so the CPU's times alone charge GPU work to whoever waits for it. */
static void add_gpu_work(struct splitter *s)
{
    int64_t covered_ns[FW_GROUP_COUNT];
    for (size_t i = 0; i < FW_GROUP_COUNT; i++)
        covered_ns[i] = INT64_MIN;
    FW_EACH (work, s->scan.timeline.gpu_spans) {
        struct times *frame = work->flags & FW_GPU_LABEL ? NULL : frame_at(s, work->submit_ns);
        if (!frame)
            continue;
        uint8_t group = group_at(s, work->submit_ns);
        frame->gpu_ns[group] +=
            fw_overlap_ns(work->start_ns, work->end_ns, covered_ns[group], INT64_MAX);
        covered_ns[group] = fw_max_i64(covered_ns[group], work->end_ns);
    }
}

static void add_samples(struct splitter *s)
{
    FW_EACH (sample, s->scan.timeline.samples) {
        struct times *frame = sample->thread == s->thread && sample->state == FW_SAMPLE_RUNNING
                                  ? frame_at(s, sample->time_ns)
                                  : NULL;
        uint8_t around = frame ? group_at(s, sample->time_ns) : FW_GROUP_NONE;
        if (frame && (around == FW_GROUP_NONE || around == FW_GROUP_OTHER))
            frame->own_ns[group_of_stack(s, sample->stack)] += sample->weight_ns;
    }
}

static void add_symptoms(struct splitter *s)
{
    FW_EACH (span, s->scan.timeline.spans) {
        size_t symptom = span->thread == s->thread ? meaning_of(s, span->name)->symptom : 0;
        struct times *frame = symptom ? frame_at(s, span->end_ns) : NULL;
        if (frame) {
            int64_t *total_ns = &frame->symptom_ns[symptom - 1];
            *total_ns = fw_add_ns(*total_ns, span->end_ns - span->start_ns);
            s->symptom_zones[symptom - 1] = span->name;
        }
    }
}

/* Learning and resets make some steps far longer than the median, and are steady all the same. */
static bool is_loading(const struct times *frame, int64_t length_ns, double median_ms)
{
    int64_t periodic_ns = frame->own_ns[FW_GROUP_LEARNING] + frame->own_ns[FW_GROUP_RESETS];
    return fw_ms(length_ns - periodic_ns) > loading_factor * median_ms ||
           (double)frame->own_ns[FW_GROUP_LOADING] > loading_share * (double)length_ns;
}

static void add_steady(struct times *steady, const struct times *frame)
{
    for (size_t i = 0; i < FW_GROUP_COUNT; i++) {
        size_t group = i == FW_GROUP_NONE || i == FW_GROUP_LOADING ? FW_GROUP_OTHER : i;
        steady->own_ns[group] += frame->own_ns[i];
        steady->wait_ns[group] += frame->wait_ns[i];
        steady->gpu_ns[group] = fw_add_ns(steady->gpu_ns[group], frame->gpu_ns[i]);
    }
    for (size_t i = 0; i < FW_KIT_SYMPTOM_COUNT; i++)
        steady->symptom_ns[i] = fw_add_ns(steady->symptom_ns[i], frame->symptom_ns[i]);
}

static void split_window(struct splitter *s, double median_ms, struct fw_groups *groups)
{
    const struct fw_frames *frames = &s->capture->frames;
    s->frames = fw_alloc(s->scan.frame_count, sizeof *s->frames);
    s->frame = s->pieces.count = 0;
    fw_flatten(&s->scan, &(struct fw_flattener){s->thread, label_of, add_piece, s});
    add_gpu_work(s);
    add_samples(s);
    add_symptoms(s);
    for (size_t i = 0; i < s->scan.frame_count; i++) {
        size_t index = s->scan.first_frame + i;
        if (fw_frame_end_ns(frames, index) <= s->loop_start_ns ||
            is_loading(&s->frames[i], frames->duration_ns[index], median_ms))
            continue;
        add_steady(&s->steady, &s->frames[i]);
        s->steady_ns += frames->duration_ns[index];
        groups->frames++;
    }
    free(s->frames);
}

static int compare_groups(const void *left, const void *right)
{
    const struct fw_group *a = left, *b = right;
    return FW_COMPARE(b->share, a->share);
}

static void list_groups(struct splitter *s, struct fw_groups *groups)
{
    double frames = (double)groups->frames;
    int64_t named_ns = 0;
    for (size_t i = 0; i < FW_GROUP_OTHER; i++)
        named_ns += s->steady.own_ns[i];
    if (named_ns == s->steady.own_ns[FW_GROUP_WAITING] +
                        (s->by_samples ? s->steady.own_ns[FW_GROUP_PYTHON] : 0))
        return;
    s->steady.own_ns[FW_GROUP_OTHER] = fw_max_i64(0, s->steady_ns - named_ns);
    groups->frame_ms = fw_ms(s->steady_ns) / frames;
    bool has_gpu_times = s->capture->detail & FW_HAS_GPU_SPANS && !s->by_samples;
    for (int i = 0; i < FW_GROUP_COUNT; i++)
        if ((double)s->steady.own_ns[i] >= least_share * (double)s->steady_ns)
            groups->items[groups->count++] = (struct fw_group){
                .name = fw_group_name((enum fw_zone_group)i),
                .ms_per_frame = fw_ms(s->steady.own_ns[i]) / frames,
                .share = (double)s->steady.own_ns[i] / (double)s->steady_ns,
                .gpu_wait_ms = fw_ms(s->steady.wait_ns[i]) / frames,
                .gpu_ms = has_gpu_times ? fw_ms(s->steady.gpu_ns[i]) / frames : NAN};
    fw_sort(groups->items, groups->count, sizeof *groups->items, compare_groups);
}

static void add_note(fw_notes *notes, const struct fw_groups *groups, double ms,
                     struct fw_note note)
{
    note.figures[0] = ms;
    note.figures[1] = groups->frame_ms;
    note.figures[2] = 100 * ms / groups->frame_ms;
    note.figures[3] = groups->of_steps ? 1 : NAN;
    FW_PUSH(*notes, note);
}

static void add_notes(const struct splitter *s, const struct fw_groups *groups, fw_notes *notes)
{
    for (size_t i = 0; i < FW_KIT_SYMPTOM_COUNT; i++) {
        double ms = fw_ms(s->steady.symptom_ns[i]) / (double)groups->frames;
        if (ms >= symptom_share * groups->frame_ms)
            add_note(notes, groups, ms,
                     (struct fw_note){FW_NOTE_KIT_ZONE, FW_SEVERITY_MEDIUM,
                                      .names = {fw_capture_text(s->capture, s->symptom_zones[i]),
                                                fw_kit_symptoms[i].meaning},
                                      fw_kit_symptoms[i].fix});
    }
    for (int i = 0; i < FW_GROUP_COUNT; i++) {
        /* What a group waited for may be another's GPU work. */
        int64_t wait_ns = fw_min_i64(s->steady.wait_ns[i], s->steady.gpu_ns[i]);
        double ms =
            fw_ms(s->steady.own_ns[i] - s->steady.wait_ns[i] + wait_ns) / (double)groups->frames;
        const char *fix = fw_group_fix((enum fw_zone_group)i, groups->of_steps);
        if (fix && ms >= leading_share * groups->frame_ms)
            add_note(notes, groups, ms,
                     (struct fw_note){FW_NOTE_LEADING_GROUP,
                                      .names = {fw_group_name((enum fw_zone_group)i)}, fix});
    }
}

struct fw_groups fw_find_groups(const struct fw_analysis *analysis, double median_ms,
                                fw_notes *notes)
{
    const struct fw_capture *capture = analysis->capture;
    struct splitter s = {.capture = capture, .scan = {analysis}, .loop_start_ns = INT64_MIN};
    struct fw_groups groups = {.frame_ms = NAN};
    if (!capture->frames.count || !(capture->detail & FW_HAS_SPANS) || capture->coarse_timestamps ||
        !recognise(&s))
        return groups;
    groups.of_steps = s.loop == FW_LOOP_ENVIRONMENT_STEP;
    s.thread = s.loop == FW_LOOP_NONE ? capture->frame_thread : FW_NO_THREAD;
    s.meanings = fw_alloc(capture->strings.texts.count + 1, sizeof *s.meanings);
    while (fw_scan_next(&s.scan)) {
        find_loop(&s);
        if (s.thread != FW_NO_THREAD)
            split_window(&s, median_ms, &groups);
    }
    groups.loading_frames = s.scan.frames_seen - groups.frames;
    list_groups(&s, &groups);
    if (groups.count)
        add_notes(&s, &groups, notes);
    free(s.meanings);
    FW_RELEASE(s.pieces);
    return groups;
}

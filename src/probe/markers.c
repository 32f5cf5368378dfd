/* markers.c: the ranges that a program names, in a graphics API or in NVTX. */
#include "probe/core.h"

/* A flood of tiny markers explains nothing, and must not crowd out what does. Only zones
 * count: one deep stack takes as much of the ring, and is no flood. */
static bool is_crowded(struct fw_thread_life *life)
{
    uint32_t tail = atomic_load_explicit(&life->slot->tail, memory_order_relaxed);
    if (tail != life->waiting_since_tail) {
        life->waiting_since_tail = tail;
        life->waiting_zones = 0;
    }
    return life->waiting_zones > FW_SHARED_RING_BYTES / 8 / sizeof(struct fw_zone_record);
}

static fw_name *brief_entry(struct fw_thread_state *state, fw_name name)
{
    enum {
        COUNT = sizeof state->brief_markers / sizeof *state->brief_markers
    };
    return &state->brief_markers[(name * UINT32_C(0x9e3779b1) >> 16) % COUNT];
}

/* A number may follow, as in "step 12" and "ProfilerStep#3". */
static bool is_step(const char *name, const char *wanted)
{
    while (*wanted && *name == *wanted)
        name++, wanted++;
    bool is_numbered = !*name;
    while (*name == ' ' || *name == '#' || *name == '_' || *name == ':' || *name == '-')
        name++;
    for (; (*name >= '0' && *name <= '9') || *name == FW_SERIES_DIGIT; name++)
        is_numbered = true;
    return !*wanted && !*name && is_numbered;
}

static bool is_in_step(const struct fw_thread_state *state)
{
    for (uint32_t i = 0; i < state->life.marker_depth && i < FW_MARKER_DEPTH; i++) {
        if (state->markers[i].ends_frame)
            return true;
    }
    return false;
}

struct fw_marker fw_marker_begin(struct fw_thread_state *state, fw_name name)
{
    struct fw_marker marker = {.name = name, .serial = ++state->life.markers_begun};
    marker.ends_frame = fw_process.frame_function == FW_SCRIPT_STEP &&
                        is_step(fw_name_text(name), fw_process.shared->frame_on) &&
                        !is_in_step(state);
    if (marker.ends_frame)
        fw_process.range_ends_frames = true;
    if (!marker.ends_frame && *brief_entry(state, name) == name && is_crowded(&state->life))
        marker.tick = atomic_load_explicit(state->shown.tick, memory_order_relaxed);
    else
        marker.start_ns = fw_probe_now_ns();
    return marker;
}

static void leave_out(void)
{
    if (!(atomic_load_explicit(&fw_process.lacks, memory_order_relaxed) & 1 << FW_LACK_BRIEF_ZONES))
        fw_process.lacks |= 1 << FW_LACK_BRIEF_ZONES;
}

void fw_marker_end(struct fw_thread_state *state, const struct fw_marker *marker, uint32_t flags)
{
    if (!marker->start_ns &&
        marker->tick == atomic_load_explicit(state->shown.tick, memory_order_relaxed)) {
        leave_out();
        return;
    }
    struct fw_zone_record zone = {
        {.type = FW_RECORD_ZONE}, marker->start_ns, fw_probe_now_ns(), marker->name, flags};
    if (!zone.start_ns) {
        zone.start_ns = fw_start_by_tick(marker->tick, zone.end_ns);
        zone.flags |= FW_PROBE_APPROXIMATE;
    }
    bool is_brief = !zone.start_ns || zone.end_ns - zone.start_ns < FW_SPAN_MIN_NS;
    *brief_entry(state, marker->name) = is_brief ? marker->name : 0;
    if (marker->ends_frame)
        zone.flags |= FW_PROBE_WRAPPER;
    if (!zone.start_ns || (is_brief && is_crowded(&state->life))) {
        leave_out();
    } else if (zone.name && fw_sending()) {
        fw_send(state, &zone.header, sizeof zone);
        state->life.waiting_zones++;
    }
    if (marker->ends_frame)
        fw_step_ended(state, 0, marker->name, zone.end_ns);
    else
        fw_job_keep_up(state, zone.end_ns);
}

uint32_t fw_marker_push(struct fw_thread_state *state, uint32_t domain, fw_name name)
{
    uint32_t count = state->life.marker_depth, depth = 0;
    for (uint32_t i = 0; i < count && i < FW_MARKER_DEPTH; i++)
        depth += state->markers[i].domain == domain;
    if (count < FW_MARKER_DEPTH) {
        state->markers[count] = fw_marker_begin(state, name);
        state->markers[count].domain = domain;
    }
    state->life.marker_depth = count + 1;
    return count < FW_MARKER_DEPTH ? depth : count;
}

int32_t fw_marker_pop(struct fw_thread_state *state, uint32_t domain)
{
    uint32_t count = state->life.marker_depth, index = count;
    if (count > FW_MARKER_DEPTH)
        return (int32_t)--state->life.marker_depth;
    while (index && state->markers[index - 1].domain != domain)
        index--;
    if (!index--)
        return -1;
    struct fw_marker marker = state->markers[index];
    int32_t depth = 0;
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (i >= index)
            state->markers[i] = state->markers[i + 1];
        depth += state->markers[i].domain == domain;
    }
    state->life.marker_depth = count - 1;
    fw_marker_end(state, &marker, 0);
    return depth;
}

void fw_probe_marker_push(fw_name name)
{
    struct fw_thread_state *state = fw_thread_current();
    if (state)
        fw_marker_push(state, FW_GRAPHICS_DOMAIN, name);
}

void fw_probe_marker_pop(void)
{
    struct fw_thread_state *state = fw_thread_current();
    if (state)
        fw_marker_pop(state, FW_GRAPHICS_DOMAIN);
}

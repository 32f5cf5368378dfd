/* inspect.c: chooses the frames to inspect, and sends what is measured in them. */
#include "probe/inspect.h"

#include <string.h>

#include "probe/core.h"

enum {
    /* The first frame pays for pictures and first uses. Each draw's least time is taken of the
     * rest. */
    TIMED_FRAMES = 4,
    FRAMES_OF_AN_EXPERIMENT = 2,
    /* Frames in flight, whose results are read after the last step. */
    TRAILING_FRAMES = 4,
    LONGEST_WAIT_NS = 2000 * 1000 * 1000,
    STATE_KEYS = 1 << 16,
};

static struct {
    _Atomic uint32_t frame; /* The number of the one in progress. */
    _Atomic uint32_t first; /* Of the last inspection's first frame; 0 before there is one. */
    _Atomic bool slowed, gave_up;
    _Atomic uint32_t stacks;
    _Atomic uint64_t *_Atomic state_keys;
    /* The rest belongs to whoever holds the lock. */
    struct fw_lock lock;
    uint32_t asked;
    uint64_t surface, rival; /* Whose presents count; and who has presented since its last. */
    int64_t frame_start_ns;
} inspection;

bool fw_inspect_wanted(void)
{
    return fw_probe_attached() && fw_process.shared->inspect.wanted;
}

bool fw_inspect_experiments_wanted(void)
{
    return fw_inspect_wanted() && fw_process.shared->inspect.experiments;
}

static uint32_t step_count(void)
{
    return 1 + TIMED_FRAMES + (fw_inspect_experiments_wanted() ? 2 * FRAMES_OF_AN_EXPERIMENT : 0);
}

static uint32_t first_frame(void)
{
    return inspection.first ? inspection.first : fw_process.shared->inspect.frame;
}

struct fw_inspect_step fw_inspect_step(uint32_t ahead)
{
    uint32_t first = fw_inspect_wanted() && fw_probe_recording() ? first_frame() : 0;
    uint32_t frame = inspection.frame + ahead, index = frame - first;
    if (!first || index >= step_count())
        return (struct fw_inspect_step){0};
    return (struct fw_inspect_step){
        .number = frame,
        .pictures = index == 0,
        .experiment = index <= TIMED_FRAMES                             ? FW_PROBE_AS_DRAWN
                      : index <= TIMED_FRAMES + FRAMES_OF_AN_EXPERIMENT ? FW_PROBE_ONE_PIXEL
                                                                        : FW_PROBE_TINY_TEXTURES,
    };
}

static bool is_underway(void)
{
    return first_frame() && inspection.frame - first_frame() < step_count() + TRAILING_FRAMES;
}

void fw_inspect_slowed(void)
{
    inspection.slowed = true;
}

/* Half of the ring, so that stacks are whole and other records keep their room. */
static struct fw_thread_state *wait_for_room(void)
{
    struct fw_thread_state *state = fw_inspect_wanted() ? fw_thread_current() : NULL;
    int64_t since_ns = 0;
    while (state && !inspection.gave_up && fw_probe_backlogged()) {
        int64_t now_ns = fw_probe_now_ns();
        since_ns = since_ns ? since_ns : now_ns;
        inspection.slowed = true;
        inspection.gave_up =
            now_ns - since_ns > LONGEST_WAIT_NS || fw_platform_recorder_died(fw_process.shared);
        fw_platform_pause();
    }
    return state;
}

static void send_whole(struct fw_record *record, size_t size)
{
    struct fw_thread_state *state = wait_for_room();
    if (state && fw_sending())
        fw_send(state, record, size);
}

static void forget_states(void)
{
    _Atomic uint64_t *keys = inspection.state_keys;
    for (size_t i = 0; keys && i < STATE_KEYS; i++)
        atomic_store_explicit(&keys[i], 0, memory_order_relaxed);
}

/* A new window takes over from one that has stopped, but not from one that is drawn beside it. */
static bool leads(uint64_t surface, int64_t number)
{
    if (!inspection.surface || surface == inspection.rival)
        inspection.surface = surface;
    inspection.rival = surface == inspection.surface ? 0 : number ? surface : inspection.rival;
    return surface == inspection.surface;
}

void fw_inspect_frame_ended(uint64_t surface, int64_t number, int64_t end_ns)
{
    if (!fw_try_lock(&inspection.lock))
        return;
    if (leads(surface, number)) {
        struct fw_inspected_record record = {
            .header.type = FW_RECORD_INSPECTED,
            .start_ns = inspection.frame_start_ns ? inspection.frame_start_ns : end_ns,
            .end_ns = end_ns,
            .step = fw_inspect_step(0).number,
            .first = first_frame(),
        };
        if (inspection.slowed || is_underway())
            send_whole(&record.header, sizeof record);
        inspection.slowed = false;
        inspection.frame_start_ns = end_ns;
        inspection.frame++;
        uint32_t asked = fw_process.shared->inspect.asked;
        if (asked != inspection.asked && !is_underway() && first_frame() < inspection.frame) {
            inspection.asked = asked;
            inspection.first = inspection.frame + FW_INSPECT_NOTICE;
            inspection.gave_up = false;
            forget_states();
        }
    }
    fw_unlock(&inspection.lock);
}

void fw_inspect_after_fork(void)
{
    inspection.lock = (struct fw_lock){0};
    inspection.frame = inspection.first = 0;
    inspection.surface = inspection.rival = 0;
    inspection.frame_start_ns = 0;
    forget_states();
}

fw_site fw_inspect_site(uint32_t function, struct fw_probe_caller caller)
{
    if (!fw_inspect_wanted())
        return 0;
    struct fw_thread_state *state = is_underway() ? wait_for_room() : fw_thread_current();
    if (!state)
        return 0;
    fw_function_publish(function);
    fw_site site = fw_site_of(state, caller);
    if (fw_site_is_sure(site) || fw_probe_backlogged())
        return site;
    struct fw_draw_stack_record record = {.header.type = FW_RECORD_DRAW_STACK,
                                          .number = inspection.stacks++ % FW_DRAW_STACK_LIMIT};
    struct fw_stack_copy registers = fw_registers_here();
    return fw_send_with_stack(state, &record.header, sizeof record, &registers)
               ? FW_OWN_DRAW_STACK | record.number
               : site;
}

uint64_t fw_inspect_hash(uint64_t seed, const void *bytes, size_t size)
{
    static const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t lanes[4] = {seed, ~seed, seed + odd, size}, words[4];
    for (size_t at = 0; at < size; at += sizeof words) {
        if (size - at >= sizeof words) {
            memcpy(words, (const char *)bytes + at, sizeof words);
        } else {
            memset(words, 0, sizeof words);
            memcpy(words, (const char *)bytes + at, size - at);
        }
        for (size_t i = 0; i < 4; i++) {
            lanes[i] = (lanes[i] ^ words[i]) * odd;
            lanes[i] ^= lanes[i] >> 29;
        }
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < 4; i++) {
        hash = (hash ^ lanes[i]) * odd;
        hash ^= hash >> 32;
    }
    return hash ? hash : 1;
}

/* A state that has lost its place in the table is only sent again. */
static bool was_sent(uint64_t key)
{
    if (!inspection.state_keys)
        inspection.state_keys = fw_platform_allocate(STATE_KEYS * sizeof(uint64_t));
    _Atomic uint64_t *keys = inspection.state_keys;
    return keys && atomic_exchange(&keys[key % STATE_KEYS], key) == key;
}

uint64_t fw_inspect_state(const struct fw_probe_draw_state *state)
{
    size_t textures =
        state->texture_count < FW_PROBE_TEXTURES ? state->texture_count : FW_PROBE_TEXTURES;
    size_t size =
        offsetof(struct fw_probe_draw_state, textures) + textures * sizeof *state->textures;
    uint64_t key = fw_inspect_hash(0, state, size);
    if (!was_sent(key)) {
        struct fw_draw_state_record record = {{.type = FW_RECORD_DRAW_STATE}, key, *state};
        send_whole(&record.header, offsetof(struct fw_draw_state_record, state) + size);
    }
    return key;
}

struct fw_draw_record fw_inspect_blank(enum fw_probe_work work)
{
    return (struct fw_draw_record){
        .work = (uint8_t)work,
        .gpu_ns = FW_PROBE_UNKNOWN,
        .triangles = FW_PROBE_UNKNOWN,
        .triangles_after_clip = FW_PROBE_UNKNOWN,
        .samples = FW_PROBE_UNKNOWN,
        .vertices = FW_PROBE_UNKNOWN,
        .instances = FW_PROBE_UNKNOWN,
        .bytes = FW_PROBE_UNKNOWN,
    };
}

void fw_inspect_send(const struct fw_draw_record *record)
{
    struct fw_draw_record copy = *record;
    copy.header.type = FW_RECORD_DRAW;
    send_whole(&copy.header, sizeof copy);
}

static void average(unsigned char out[3], const unsigned char *rgba, ptrdiff_t stride,
                    uint32_t width, uint32_t height)
{
    uint32_t sums[3] = {0};
    for (uint32_t y = 0; y < height; y++) {
        for (size_t i = 0; i < (size_t)width * 3; i++)
            sums[i % 3] += rgba[(ptrdiff_t)y * stride + (ptrdiff_t)(i / 3 * 4 + i % 3)];
    }
    for (size_t i = 0; i < 3; i++)
        out[i] = (unsigned char)(sums[i] / (width * height));
}

void fw_inspect_picture(uint32_t step, fw_name pass, uint64_t image, const unsigned char *rgba,
                        ptrdiff_t stride, uint32_t width, uint32_t height)
{
    /* Too large for the program's stack. */
    static struct fw_lock lock;
    static struct {
        struct fw_picture_record record;
        unsigned char pixels[FW_PROBE_PICTURE_SIDE * FW_PROBE_PICTURE_SIDE * 3];
    } small;
    if (!width || !height)
        return;
    uint32_t scale = ((width > height ? width : height) - 1) / FW_PROBE_PICTURE_SIDE + 1;
    uint32_t across = width < scale ? width : scale, down = height < scale ? height : scale;
    fw_lock(&lock);
    small.record = (struct fw_picture_record){
        {.type = FW_RECORD_PICTURE}, step, pass, image, width / across, height / down};
    unsigned char *out = small.pixels;
    for (size_t y = 0; y < small.record.height; y++) {
        for (size_t x = 0; x < small.record.width; x++, out += 3)
            average(out, rgba + (ptrdiff_t)(y * down) * stride + x * across * 4, stride, across,
                    down);
    }
    send_whole(&small.record.header,
               (sizeof small.record + (size_t)(out - small.pixels) + 7) / 8 * 8);
    fw_unlock(&lock);
}

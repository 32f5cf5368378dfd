/* inspect.h: what an API's wrappers need to measure each draw for `run --inspect`.
 *
 * An inspection is a few frames in a row, each with a step that says what to do in it. Unlike the
 * rest of the probe, these functions may wait for the recorder, for a bounded time: they are for
 * frames that are left out of the figures. */
#ifndef FW_PROBE_INSPECT_H
#define FW_PROBE_INSPECT_H

#include "probe/inspect_events.h"
#include "probe/probe.h"

struct fw_inspect_step {
    uint32_t number; /* Never used twice in a process; 0 if the frame is not inspected. */
    bool pictures;   /* Send each pass's. This frame's times count only if no others arrive. */
    enum fw_probe_experiment experiment; /* To try on each draw, besides it or in its place. */
};

/* Whether the run has --inspect, and so objects must be tracked; and whether --experiments. */
bool fw_inspect_wanted(void);
bool fw_inspect_experiments_wanted(void);

enum {
    FW_INSPECT_NOTICE = 4
};

/* The step of the frame in progress, or of the one `ahead` frames later, as far as is known. It
 * changes in fw_probe_present, or after the call that --frame-on names. At the hotkey, the first
 * step is announced FW_INSPECT_NOTICE frames ahead, for command buffers that are recorded early. */
struct fw_inspect_step fw_inspect_step(uint32_t ahead);

/* Inspecting has slowed the frame in progress, though it has no step: leave it out of the figures.
 * The few frames after the last step always are. */
void fw_inspect_slowed(void);

/* The call's whole stack. Call it inside the wrapper; the result holds for good, on any thread.
 * Outside inspected frames it does not wait, and the stack may be partial. */
fw_site fw_inspect_site(uint32_t function, struct fw_probe_caller caller);
/* Sends the state unless this inspection has already. Call it in or after a frame with a step. */
uint64_t fw_inspect_state(const struct fw_probe_draw_state *state);
/* Never 0, and the same on every machine. `seed` is 0, or the hash of the bytes before. */
uint64_t fw_inspect_hash(uint64_t seed, const void *bytes, size_t size);

/* A record with every figure unknown. */
struct fw_draw_record fw_inspect_blank(enum fw_probe_work work);
/* Send each by the end of the few frames after the last step, and at exit. */
void fw_inspect_send(const struct fw_draw_record *record);
/* `rgba` is the top row, 4 bytes a pixel; `stride` may be negative. A large picture is shrunk. */
void fw_inspect_picture(uint32_t step, fw_name pass, uint64_t image, const unsigned char *rgba,
                        ptrdiff_t stride, uint32_t width, uint32_t height);

#endif

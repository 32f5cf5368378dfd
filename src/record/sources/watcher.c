#include "record/sources/watcher.h"

#include "model/timeline.h"
#include "record/proc.h"
#include "support/base/units.h"

static const int64_t late_period_ns = FW_TICK_NS;
/* Not a divisor of the usual frame times, so that looks fall all over the frame. */
static const int64_t steady_period_ns = 13 * FW_NS_PER_MS;
/* A loading screen or a hidden window gets fewer looks, the longer it lasts. */
static const int64_t longest_period_ns = 250 * FW_NS_PER_MS;
enum {
    LOOKS_PER_LATENESS = 16,
    LOOKS_PER_CALL = 6,
    STACK_BYTES = 16 * 1024,
};

static void look(struct fw_roster *roster, uint32_t index, int64_t now_ns, int64_t weight_ns)
{
    const struct fw_roster_thread *thread = &roster->threads[index];
    struct {
        struct fw_blocked_message blocked;
        struct fw_stack_start start;
        unsigned char stack[STACK_BYTES];
    } message;
    message.blocked = (struct fw_blocked_message){now_ns, weight_ns};
    const struct fw_blocked *in = &message.blocked.in;
    if (!fw_thread_blocked(thread->pid, thread->outer_tid, thread->native, &message.blocked.in))
        return;
    size_t size = in->flags & FW_SAMPLE_ADDRESS_SPACE
                      ? 0
                      : fw_proc_read_memory(thread->pid, in->sp, message.stack, STACK_BYTES);
    size &= ~(size_t)7;
    message.start = fw_stack_start_of((struct fw_stack_copy){in->pc, in->sp}, size, 0);
    size += sizeof message - STACK_BYTES;
    /* It may have entered a wrapped call meanwhile, which will report itself. */
    if (!roster->shared->slots[index].open_function)
        fw_roster_post(roster, thread, FW_MESSAGE_BLOCKED, &message, size);
}

/* How overdue the process's next present is; negative if it is not, or none is expected. */
static int64_t lateness_ns(const struct fw_roster *roster, uint32_t image, int64_t now_ns)
{
    int64_t late_at_ns = fw_roster_frame_late_ns(roster, image);
    return late_at_ns ? now_ns - late_at_ns : -1;
}

static void watch_image(struct fw_roster *roster, uint32_t image, int64_t now_ns)
{
    int64_t late_ns = lateness_ns(roster, image, now_ns);
    int64_t period_ns = late_ns < 0
                            ? steady_period_ns
                            : fw_min_i64(fw_max_i64(late_period_ns, late_ns / LOOKS_PER_LATENESS),
                                         longest_period_ns);
    int looks = 0;
    for (uint32_t index = 0; index < roster->slots_used; index++) {
        struct fw_roster_thread *thread = &roster->threads[index];
        const struct fw_slot *slot = &roster->shared->slots[index];
        bool presents = slot->frame_late_ns != 0;
        if (!thread->announced || thread->image != image || slot->driver)
            continue;
        if (late_ns < 0 && !presents) {
            thread->looked_ns = now_ns;
            continue;
        }
        int64_t since_ns = now_ns - thread->looked_ns;
        if (since_ns < period_ns - FW_TICK_NS / 2)
            continue;
        if (!slot->open_function) {
            /* With many threads, each waits longer for its turn. */
            if (!presents && looks >= LOOKS_PER_CALL && since_ns < 8 * period_ns)
                continue;
            looks++;
            /* A frame's first late look must not claim the time since the last steady one. */
            look(roster, index, now_ns,
                 fw_min_i64(since_ns, late_ns < 0 ? 2 * period_ns : late_ns + late_period_ns));
        }
        thread->looked_ns = now_ns;
    }
}

void fw_watch_blocked_threads(struct fw_roster *roster, int64_t now_ns)
{
    FW_EACH (image, roster->images) {
        if (image->announced && !image->foreign && !image->gone)
            watch_image(roster, image->image, now_ns);
    }
}

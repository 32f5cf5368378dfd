#include "record/sources/interruptions.h"

#include "knowledge/calls.h"
#include "knowledge/kernel.h"
#include "record/proc.h"
#include "support/os/clock.h"

/* How often a process that is on time is asked. One that is late is asked at every tick. */
static const int64_t steady_period_ns = 5 * FW_NS_PER_MS;
/* Shorter stops are a tracer's, at each system call. */
static const int64_t shortest_stop_ns = 5 * FW_NS_PER_MS;
/* A stop is reported in pieces, so that a capture that ends in it has most of it. */
static const int64_t piece_ns = 250 * FW_NS_PER_MS;

static void post(struct fw_roster *roster, uint32_t image, struct fw_interruption interruption)
{
    struct fw_message header = {FW_MESSAGE_INTERRUPTION, sizeof interruption, image};
    fw_message_add(&roster->messages, header, &interruption);
}

static bool is_stopped(const struct fw_roster *roster, uint32_t image, bool late)
{
    for (const struct fw_roster_thread *thread = roster->threads;
         thread < roster->threads + roster->slots_used; thread++) {
        char state = '\0', channel[64];
        if (thread->announced && thread->watchable && thread->image == image)
            state = fw_proc_thread_state(thread->pid, thread->outer_tid);
        if (!state || state == 'Z')
            continue;
        /* A frozen thread looks asleep. */
        return state == 'T' || state == 't' ||
               (late && state != 'R' &&
                fw_proc_thread_channel(thread->pid, thread->outer_tid, channel, sizeof channel) &&
                fw_name_matches(FW_KERNEL_FREEZERS, channel));
    }
    return false;
}

static void end_piece(struct fw_roster *roster, struct fw_roster_image *image, int64_t end_ns)
{
    if (end_ns - image->stopped_ns >= shortest_stop_ns)
        post(roster, image->image,
             (struct fw_interruption){image->stopped_ns, end_ns, FW_INTERRUPTION_STOPPED});
}

static void watch_stop(struct fw_roster *roster, struct fw_roster_image *image, int64_t now_ns)
{
    int64_t late_at_ns = fw_roster_frame_late_ns(roster, image->image);
    bool late = image->stopped_ns || (late_at_ns && now_ns >= late_at_ns);
    int64_t since_ns = now_ns - image->asked_ns;
    if (!late && since_ns < steady_period_ns)
        return;
    bool stopped = is_stopped(roster, image->image, late);
    /* It changed at some time since it was last asked. After a gap, only the near end is sure. */
    int64_t edge_ns = now_ns - fw_min_i64(since_ns, 2 * steady_period_ns) / 2;
    if (stopped && !image->stopped_ns) {
        image->stopped_ns = edge_ns;
    } else if (stopped && now_ns - image->stopped_ns >= piece_ns) {
        end_piece(roster, image, now_ns - shortest_stop_ns);
        image->stopped_ns = now_ns - shortest_stop_ns;
    } else if (!stopped && image->stopped_ns) {
        end_piece(roster, image, image->asked_ns + now_ns - edge_ns);
        image->stopped_ns = 0;
    }
    image->asked_ns = now_ns;
}

typedef FW_ARRAY(int64_t) moment_list;

/* When the thread that wrote the record certainly ran. */
static void add_moments(moment_list *moments, const struct fw_message *message)
{
    const struct fw_record *record = (const void *)(message + 1);
    if (record->type == FW_RECORD_SPAN && record->size >= sizeof(struct fw_span_record))
        FW_PUSH(*moments, ((const struct fw_span_record *)record)->end_ns);
    if (record->type == FW_RECORD_SAMPLE && record->size >= sizeof(struct fw_sample_record))
        FW_PUSH(*moments, ((const struct fw_sample_record *)record)->time_ns);
    if (record->type == FW_RECORD_USAGE && record->size >= sizeof(struct fw_usage_record))
        FW_PUSH(*moments, ((const struct fw_usage_record *)record)->time_ns);
}

static int earliest_first(const void *left, const void *right)
{
    return FW_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* The longest part of the stall in which the process wrote none of the records from `offset` on. */
static struct fw_interruption longest_silence(const struct fw_buffer *messages, size_t offset,
                                              uint32_t image, struct fw_interruption stall)
{
    struct fw_buffer drained = {.data = messages->data + offset,
                                .length = messages->length - offset};
    moment_list moments = {0};
    FW_PUSH(moments, stall.end_ns);
    for (const struct fw_message *message = NULL; (message = fw_message_next(&drained, message));) {
        if (message->kind == FW_MESSAGE_RECORD && message->image == image)
            add_moments(&moments, message);
        /* A thread whose ring is full is silent however hard it runs. */
        if (message->kind == FW_MESSAGE_LOSS && message->image == image)
            stall.end_ns = stall.start_ns;
    }
    FW_SORT(moments, earliest_first);

    struct fw_interruption longest = {stall.start_ns, stall.start_ns, stall.kind};
    int64_t since_ns = stall.start_ns;
    FW_EACH (moment, moments) {
        if (*moment <= since_ns || *moment > stall.end_ns)
            continue;
        if (*moment - since_ns > longest.end_ns - longest.start_ns)
            longest = (struct fw_interruption){since_ns, *moment, stall.kind};
        since_ns = *moment;
    }
    FW_RELEASE(moments);
    return longest;
}

void fw_share_stall(struct fw_roster *roster, struct fw_interruption stall, size_t offset)
{
    fw_roster_poll_core_waits(roster);
    fw_roster_drain(roster, fw_clock_ns());
    FW_EACH (image, roster->images) {
        if (!image->announced || image->gone || !roster->shared->recording)
            continue;
        struct fw_interruption silence =
            longest_silence(&roster->messages, offset, image->image, stall);
        /* The time of a stop also holds the recorder's waits for a core on either side. */
        double least_share = stall.kind == FW_INTERRUPTION_STOPPED ? 0.5 : 0.75;
        if ((double)(silence.end_ns - silence.start_ns) <
            least_share * (double)(stall.end_ns - stall.start_ns))
            continue;
        if (!image->stopped_ns)
            post(roster, image->image, silence);
        image->asked_ns = silence.end_ns;
    }
}

void fw_watch_stops(struct fw_roster *roster, int64_t now_ns)
{
    FW_EACH (image, roster->images) {
        if (image->announced && !image->gone)
            watch_stop(roster, image, now_ns);
    }
}

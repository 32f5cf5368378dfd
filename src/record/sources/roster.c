#include "record/sources/roster.h"

#include <string.h>

#include "probe/ring.h"
#include "record/proc.h"
#include "record/program_name.h"
#include "record/sources/namespaces.h"
#include "record/sources/stuck.h"
#include "support/base/units.h"
#include "support/os/clock.h"

/* Threads get their names, and programs their libraries, mostly when they are young. */
static const int64_t youth_ns = 2 * FW_NS_PER_S;
static const int64_t first_maps_gap_ns = 50 * FW_NS_PER_MS;
static const int64_t last_maps_gap_ns = 4 * FW_NS_PER_S;
enum {
    SWEEPS_PER_NAME = 16
};

void *fw_roster_post(struct fw_roster *roster, const struct fw_roster_thread *thread,
                     enum fw_message_kind kind, const void *body, size_t size)
{
    struct fw_message header = {kind, (uint32_t)size, thread->image, thread->tid};
    return fw_message_add(&roster->messages, header, body);
}

static struct fw_roster_image *image_of(struct fw_roster *roster, uint32_t id)
{
    FW_EACH (image, roster->images) {
        if (image->image == id)
            return image;
    }
    return NULL;
}

static void post_maps(struct fw_roster *roster, struct fw_roster_image *image, int64_t now_ns)
{
    struct fw_buffer text = {0};
    if (!image->foreign && !image->gone && fw_proc_maps(image->pid, &text))
        fw_roster_post(roster, &(struct fw_roster_thread){.image = image->image}, FW_MESSAGE_MAPS,
                       text.data, text.length + 1);
    /* As when it has made itself non-dumpable. Then nothing else finds its later libraries. */
    bool unreadable = !text.length && !image->gone;
    if (unreadable)
        roster->shared->modules_wanted_from = image->image;
    fw_buffer_release(&text);
    /* Later libraries are looked up when a stack first passes through them. */
    int64_t gap_ns = fw_max_i64(now_ns - image->announced_ns, first_maps_gap_ns);
    image->next_maps_ns = gap_ns > last_maps_gap_ns && !unreadable
                              ? INT64_MAX
                              : now_ns + fw_min_i64(gap_ns, last_maps_gap_ns);
}

static void post_thread(struct fw_roster *roster, uint32_t index)
{
    struct fw_roster_thread *thread = &roster->threads[index];
    const struct fw_slot *slot = &roster->shared->slots[index];
    struct fw_thread_message message = {slot->start_routine,
                                        slot->started_ns,
                                        slot->starter,
                                        index,
                                        slot->flags & FW_SLOT_BORN_IN_API,
                                        !thread->announced};
    memcpy(message.name, thread->name, sizeof thread->name);
    fw_roster_post(roster, thread, FW_MESSAGE_THREAD, &message, sizeof message);
    thread->announced = true;
}

static void rename_thread(struct fw_roster *roster, uint32_t index, bool ask_kernel)
{
    struct fw_roster_thread *thread = &roster->threads[index];
    char name[sizeof thread->name], in_slot[sizeof name];
    memcpy(in_slot, roster->shared->slots[index].name, sizeof in_slot);
    /* A thread writes its slot only now and then, so a name that was there before is no news. */
    bool is_news = strncmp(in_slot, thread->slot_name, sizeof in_slot) != 0;
    memcpy(thread->slot_name, in_slot, sizeof in_slot);
    if (!ask_kernel || !fw_proc_thread_name(thread->pid, thread->outer_tid, name))
        memcpy(name, is_news ? in_slot : thread->name, sizeof name);
    bool changed = strncmp(name, thread->name, sizeof name) != 0;
    memcpy(thread->name, name, sizeof name);
    if (changed && thread->announced)
        post_thread(roster, index);
}

static void locate_thread(const struct fw_roster_image *image, struct fw_roster_thread *thread)
{
    thread->pid = image->pid;
    thread->outer_tid = fw_outer_tid(image->pid, thread->tid);
    thread->watchable = thread->outer_tid != 0;
}

static void locate_image(struct fw_roster *roster, struct fw_roster_image *image)
{
    if (!image->foreign || image->gone)
        return;
    int32_t pid = fw_outer_pid(image->pid_namespace, image->inner_pid);
    image->gone = pid == FW_PID_GONE;
    if (pid <= 0)
        return;
    image->pid = pid;
    image->foreign = false;
    for (uint32_t index = 0; index < roster->slots_used; index++)
        if (roster->threads[index].known && roster->threads[index].image == image->image)
            locate_thread(image, &roster->threads[index]);
}

static void announce_image(struct fw_roster *roster, struct fw_roster_image *image, uint32_t index,
                           int64_t now_ns)
{
    const struct fw_roster_thread *thread = &roster->threads[index];
    const struct fw_slot *slot = &roster->shared->slots[index];
    locate_image(roster, image);
    struct fw_process_message message = {image->pid, slot->word_bytes, image->foreign};
    message.own_pid = image->inner_pid;
    message.not_preloaded = slot->flags & FW_SLOT_NOT_PRELOADED;
    char given[FW_SHARED_NAME_LENGTH + 1] = "";
    fw_name program = slot->program;
    if (program && program < FW_SHARED_NAME_BYTES - sizeof given)
        memcpy(given, roster->shared->names + program, sizeof given - 1);
    fw_name_program(image->foreign || image->gone ? 0 : image->pid, given, &message);
    fw_roster_post(roster, thread, FW_MESSAGE_PROCESS, &message, sizeof message);
    image->announced = true;
    image->announced_ns = now_ns;
    post_maps(roster, image, now_ns);
}

static void meet_thread(struct fw_roster *roster, uint32_t index, int64_t now_ns)
{
    const struct fw_slot *slot = &roster->shared->slots[index];
    struct fw_roster_thread *thread = &roster->threads[index];
    *thread = (struct fw_roster_thread){
        .known = true,
        .watchable = !(slot->flags & FW_SLOT_FOREIGN),
        .native = slot->word_bytes == sizeof(void *),
        .pid = slot->pid,
        .outer_tid = slot->tid,
        .tid = slot->tid,
        .image = slot->image,
        .tail = thread->tail,
        .seen_ns = now_ns,
    };
    rename_thread(roster, index, false);
    if (!image_of(roster, thread->image)) {
        struct fw_roster_image added = {.image = thread->image,
                                        .pid = thread->pid,
                                        .inner_pid = thread->pid,
                                        .pid_namespace = slot->pid_namespace,
                                        .foreign = !thread->watchable};
        /* A process runs one program at a time: the later one. */
        FW_EACH (other, roster->images) {
            struct fw_roster_image *earlier = other->image < added.image ? other : &added;
            if (other->inner_pid == added.inner_pid && other->pid_namespace == added.pid_namespace)
                earlier->gone = earlier->replaced = true;
        }
        FW_PUSH(roster->images, added);
    }
    struct fw_roster_image *image = image_of(roster, thread->image);
    image->threads++;
    if (!thread->watchable && !image->foreign)
        locate_thread(image, thread);
}

static void post_open_call(struct fw_roster *roster, uint32_t index, int64_t now_ns)
{
    const struct fw_roster_thread *thread = &roster->threads[index];
    if (thread->announced)
        fw_stuck_post(thread->stuck, &roster->shared->slots[index], now_ns,
                      (struct fw_message){FW_MESSAGE_OPEN, 0, thread->image, thread->tid},
                      &roster->messages);
}

/* A frozen program may be killed at any moment, and then nothing is left to look at. */
static void prepare_for_freeze(struct fw_roster *roster, struct fw_roster_image *image,
                               int64_t now_ns)
{
    int64_t late_at_ns = fw_roster_frame_late_ns(roster, image->image);
    if (!late_at_ns || late_at_ns > now_ns - FW_STUCK_AFTER_NS)
        return;
    for (uint32_t index = 0; index < roster->slots_used; index++) {
        struct fw_roster_thread *thread = &roster->threads[index];
        if (!thread->announced || !thread->watchable || thread->image != image->image)
            continue;
        fw_stuck_look(&thread->stuck, roster->shared, &roster->shared->slots[index], thread->pid,
                      thread->outer_tid, now_ns);
        if (image->stuck_since_ns != late_at_ns)
            rename_thread(roster, index, true);
    }
    if (image->stuck_since_ns != late_at_ns)
        post_maps(roster, image, now_ns);
    image->stuck_since_ns = late_at_ns;
}

static void forget_thread(struct fw_roster *roster, uint32_t index)
{
    struct fw_roster_thread *thread = &roster->threads[index];
    struct fw_slot *slot = &roster->shared->slots[index];
    image_of(roster, thread->image)->threads--;
    /* The next thread starts at the beginning, on pages that are already there. */
    free(thread->stuck);
    *thread = (struct fw_roster_thread){0};
    slot->head = slot->tail = slot->dropped = slot->driver = slot->open_function = 0;
    slot->frame_late_ns = 0;
    slot->state = FW_SLOT_FREE;
}

static void poll_core_waits(struct fw_roster *roster, uint32_t index)
{
    struct fw_roster_thread *thread = &roster->threads[index];
    if (thread->watchable)
        fw_core_waits_poll(&thread->core_waits, roster->shared->slots[index].ready_asked,
                           thread->pid, thread->outer_tid);
}

void fw_roster_poll_core_waits(struct fw_roster *roster)
{
    for (uint32_t index = 0; index < roster->slots_used; index++)
        poll_core_waits(roster, index);
}

struct draining {
    struct fw_roster *roster;
    struct fw_roster_thread *thread;
};

static void post_record(void *context, struct fw_record header, const void *record)
{
    struct draining *draining = context;
    void *copy =
        fw_roster_post(draining->roster, draining->thread, FW_MESSAGE_RECORD, record, header.size);
    memcpy(copy, &header, sizeof header);
    if (header.type == FW_RECORD_USAGE && header.size >= sizeof(struct fw_usage_record)) {
        poll_core_waits(draining->roster, (uint32_t)(draining->thread - draining->roster->threads));
        fw_core_waits_fill(&draining->thread->core_waits, copy);
    }
}

static void drain_thread(struct fw_roster *roster, uint32_t index, int64_t now_ns)
{
    struct fw_roster_thread *thread = &roster->threads[index];
    struct fw_slot *slot = &roster->shared->slots[index];
    struct fw_roster_image *image = image_of(roster, thread->image);
    bool ended = slot->state == FW_SLOT_ENDED;
    if (!image->announced && slot->head != thread->tail)
        announce_image(roster, image, index, now_ns);
    if (image->announced) {
        if (ended || !thread->announced)
            rename_thread(roster, index, !ended && thread->watchable);
        if (!thread->announced)
            post_thread(roster, index);
        struct fw_loss_message loss = {0};
        loss.damaged = !fw_ring_drain(slot, roster->shared->rings[index], &thread->tail,
                                      post_record, &(struct draining){roster, thread});
        /* Read last, so that every drop counted came after the records just posted. */
        loss.dropped = slot->dropped - thread->dropped;
        thread->dropped += loss.dropped;
        if (loss.dropped || loss.damaged) {
            loss.time_ns = fw_clock_ns();
            fw_roster_post(roster, thread, FW_MESSAGE_LOSS, &loss, sizeof loss);
        }
    }
    if (!ended && image->gone) {
        post_open_call(roster, index, now_ns);
        image->abrupt = !image->replaced;
        ended = true;
    }
    if (ended)
        forget_thread(roster, index);
}

static void release_image(struct fw_roster_image *image)
{
#ifndef _WIN32
    fw_journal_release(&image->journal);
#else
    (void)image;
#endif
}

/* A process that lives may have no slot for a while: its last thread can end before the one that
 * it has just started gets a core. */
static void forget_ended_images(struct fw_roster *roster, int64_t now_ns)
{
    for (size_t i = roster->images.count; i > 0; i--) {
        struct fw_roster_image *image = &roster->images.items[i - 1];
        if (image->threads || (image->announced && !image->foreign && !image->gone))
            continue;
        if (image->announced)
            fw_roster_post(roster, &(struct fw_roster_thread){.image = image->image},
                           FW_MESSAGE_END, &(struct fw_end_message){now_ns, image->abrupt},
                           sizeof(struct fw_end_message));
        release_image(image);
        *image = roster->images.items[--roster->images.count];
    }
}

void fw_roster_drain(struct fw_roster *roster, int64_t now_ns)
{
    uint32_t used = roster->shared->slots_used;
    if (used > roster->slots_used)
        roster->slots_used = used < FW_SHARED_THREADS ? used : FW_SHARED_THREADS;
    for (uint32_t index = 0; index < roster->slots_used; index++) {
        uint32_t state = roster->shared->slots[index].state;
        if (!roster->threads[index].known && (state == FW_SLOT_LIVE || state == FW_SLOT_ENDED))
            meet_thread(roster, index, now_ns);
    }
    FW_EACH (image, roster->images) {
        if (image->announced && !image->foreign && !fw_proc_thread_exists(image->pid, image->pid))
            image->gone = true;
        if (image->announced && now_ns >= image->next_maps_ns)
            post_maps(roster, image, now_ns);
    }
    for (uint32_t index = 0; index < roster->slots_used; index++) {
        if (roster->threads[index].known)
            drain_thread(roster, index, now_ns);
    }
#ifndef _WIN32
    /* Last, so that it has all the code that those records' stacks pass through. */
    FW_EACH (image, roster->images) {
        if (image->announced)
            fw_journal_drain(&image->journal, roster->shared, image->image, &roster->messages);
    }
#endif
    forget_ended_images(roster, now_ns);
}

void fw_roster_sweep(struct fw_roster *roster, int64_t now_ns)
{
    roster->sweeps++;
    FW_EACH (image, roster->images) {
        locate_image(roster, image);
        if (image->foreign || image->gone)
            continue;
        image->gone = !fw_proc_is_running(image->pid);
        if (image->announced && roster->shared->recording)
            prepare_for_freeze(roster, image, now_ns);
    }
    for (uint32_t index = 0; index < roster->slots_used; index++) {
        const struct fw_roster_thread *thread = &roster->threads[index];
        if (thread->announced && (now_ns - thread->seen_ns < youth_ns ||
                                  (roster->sweeps + index) % SWEEPS_PER_NAME == 0))
            rename_thread(roster, index, thread->watchable);
    }
}

void fw_roster_report_open_calls(struct fw_roster *roster, int64_t now_ns)
{
    for (uint32_t index = 0; index < roster->slots_used; index++)
        post_open_call(roster, index, now_ns);
}

void fw_roster_release(struct fw_roster *roster)
{
    for (uint32_t index = 0; index < roster->slots_used; index++)
        free(roster->threads[index].stuck);
    FW_EACH (image, roster->images)
        release_image(image);
    fw_buffer_release(&roster->messages);
    FW_RELEASE(roster->images);
}

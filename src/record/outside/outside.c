#include "record/outside/outside.h"

#include <errno.h>
#include <string.h>

#include "knowledge/signs.h"
#include "record/outside/exports.h"
#include "record/outside/python.h"
#include "record/outside/thread.h"
#include "record/proc.h"
#include "record/program_name.h"
#include "support/base/units.h"
#include "support/os/clock.h"

static const int64_t listing_period_ns = 250 * FW_NS_PER_MS;
enum {
    LOOKS_PER_TICK = 8
};

struct fw_outside {
    struct fw_watched_process process;
    struct fw_process_message identity;
    FW_ARRAY(struct fw_watched_thread) threads;
    struct fw_map tried; /* Threads, by id. */
    int64_t listed_ns;
    size_t next_to_look;
    uint32_t lacks, lacks_sent;
    bool has_said_end;
};

static bool find_frame_marks(struct fw_outside *outside, const char *frame_on, struct fw_error *err)
{
    /* With libglvnd, libGL only passes the call on. */
    struct fw_wanted_symbol wanted[] = {{"glXSwapBuffers", "libGLX.so*"},
                                        {"eglSwapBuffers", "libEGL.so*"},
                                        {"vkQueuePresentKHR", "libvulkan.so*"},
                                        {"glXSwapBuffers", "libGL.so*"}};
    if (frame_on)
        wanted[0] = (struct fw_wanted_symbol){frame_on, "*"};
    outside->identity.word_bytes =
        fw_find_symbols(outside->process.pid, wanted, frame_on ? 1 : FW_COUNT_OF(wanted));
    if (!frame_on && !wanted[0].address)
        wanted[0] = wanted[FW_PERF_BREAKPOINTS];
    for (size_t i = 0; i < FW_PERF_BREAKPOINTS; i++)
        outside->process.marks[i] =
            (struct fw_frame_mark){wanted[i].name, wanted[i].address, !frame_on};
    return !frame_on || wanted[0].address ||
           fw_fail(err,
                   "--frame-on: process %d has no symbol \"%s\". With --pid it takes a native "
                   "function, as `nm` spells it",
                   outside->process.pid, frame_on);
}

struct fw_outside *fw_outside_open(int32_t pid, const char *frame_on, struct fw_shared *shared,
                                   struct fw_error *err)
{
    struct fw_outside *outside = fw_alloc(1, sizeof *outside);
    outside->process = (struct fw_watched_process){pid, .shared = shared};
    outside->identity = (struct fw_process_message){pid, .own_pid = pid};
    outside->lacks = 1U << FW_LACK_PROBE;
    fw_name_program(pid, "", &outside->identity);
    if (!find_frame_marks(outside, frame_on, err)) {
        free(outside);
        return NULL;
    }
    outside->process.native = outside->identity.word_bytes == sizeof(void *);
    if (!fw_outside_python_open(pid, shared))
        outside->lacks |= 1U << FW_LACK_PYTHON_VERSION;
    /* Each thread takes a few descriptors. */
    fw_proc_allow_many_files();
    return outside;
}

const char *fw_outside_name(const struct fw_outside *outside)
{
    return outside->identity.name;
}

static void post_named(struct fw_outside *outside, struct fw_named_record record, const char *text)
{
    record.name = text ? fw_shared_add_name(outside->process.shared, text, strlen(text)) : 0;
    fw_watched_post(&outside->process, 0, FW_MESSAGE_RECORD, &record, sizeof record);
}

static void post_yes(struct fw_outside *outside, enum fw_probe_fact fact)
{
    post_named(outside, (struct fw_named_record){{FW_RECORD_FACT}, fact}, "yes");
}

static void name_thread(struct fw_outside *outside, struct fw_watched_thread *thread)
{
    struct fw_thread_message message = {.is_new = !thread->name[0]};
    if (!fw_proc_thread_name(outside->process.pid, thread->tid, message.name) ||
        strcmp(message.name, thread->name) == 0)
        return;
    memcpy(thread->name, message.name, sizeof thread->name);
    unsigned signs = message.is_new ? fw_signs_of(thread->name) : 0;
    thread->is_drivers |= message.born_in_api =
        signs & (FW_SIGN_RASTERISER | FW_SIGN_COMMAND_THREAD);
    if (signs & FW_SIGN_RASTERISER)
        post_yes(outside, FW_PROBE_FACT_SOFTWARE_GPU);
    fw_watched_post(&outside->process, thread->own_tid, FW_MESSAGE_THREAD, &message,
                    sizeof message);
}

static int32_t own_id_of(int32_t tid)
{
    int32_t inner = fw_proc_inner_id(tid);
    return inner ? inner : tid;
}

static void add_thread(struct fw_outside *outside, int32_t tid)
{
    struct fw_watched_thread thread = {tid, own_id_of(tid), .state = FW_PERF_SLEEPS};
    thread.usage.time_ns = thread.since_ns = fw_clock_ns();
    if (!fw_perf_open(&thread.perf, tid)) {
        outside->lacks |= errno == ESRCH ? 0 : 1U << FW_LACK_LOCKED_MEMORY;
        fw_perf_close(&thread.perf);
        return;
    }
    name_thread(outside, &thread);
    for (size_t i = 0; i < FW_PERF_BREAKPOINTS && !thread.is_drivers; i++) {
        uint64_t address = outside->process.marks[i].address;
        if (address && !fw_perf_break_at(&thread.perf, tid, address) && errno != ESRCH)
            outside->lacks |= 1U << FW_LACK_BREAKPOINTS;
    }
    FW_PUSH(outside->threads, thread);
}

static void list_threads(struct fw_outside *outside, int64_t now_ns)
{
    fw_pids tids = {0};
    fw_proc_list(outside->process.pid, &tids);
    FW_EACH (tid, tids)
        if (!(*fw_map_slot(&outside->tried, (uint32_t)*tid))++)
            add_thread(outside, *tid);
    FW_RELEASE(tids);
    outside->process.has_new_thread = false;
    if (now_ns - outside->listed_ns < listing_period_ns)
        return;
    FW_EACH (thread, outside->threads)
        name_thread(outside, thread);
    outside->listed_ns = now_ns;
}

static void introduce(struct fw_outside *outside)
{
    struct fw_watched_process *process = &outside->process;
    struct fw_buffer maps = {0};
    outside->identity.own_pid = own_id_of(process->pid);
    fw_watched_post(process, 0, FW_MESSAGE_PROCESS, &outside->identity, sizeof outside->identity);
    if (fw_proc_maps(process->pid, &maps))
        fw_watched_post(process, 0, FW_MESSAGE_MAPS, maps.data, maps.length + 1);
    fw_buffer_release(&maps);
    post_yes(outside, FW_PROBE_FACT_FROM_OUTSIDE);
}

static void release_thread(struct fw_watched_thread *thread)
{
    fw_perf_close(&thread->perf);
    fw_buffer_release(&thread->wait);
}

static void watch_threads(struct fw_outside *outside)
{
    size_t kept = 0;
    FW_EACH (thread, outside->threads) {
        fw_watched_drain(&outside->process, thread);
        if (thread->has_ended) {
            *fw_map_slot(&outside->tried, (uint32_t)thread->tid) =
                thread->tid == outside->process.pid;
            release_thread(thread);
        } else {
            outside->threads.items[kept++] = *thread;
        }
    }
    outside->threads.count = kept;
    int64_t now_ns = fw_clock_ns();
    FW_EACH (thread, outside->threads)
        if (thread->present)
            fw_watched_look(&outside->process, thread, now_ns);
    for (size_t i = 0, looks = 0; i < kept && looks < LOOKS_PER_TICK; i++)
        looks += fw_watched_look(&outside->process,
                                 &outside->threads.items[outside->next_to_look++ % kept], now_ns);
}

static void end_capture(struct fw_outside *outside)
{
    int64_t now_ns = fw_clock_ns(), hits = 0;
    FW_EACH (thread, outside->threads)
        fw_watched_end_capture(&outside->process, thread, now_ns);
    for (size_t i = 0; i < FW_PERF_BREAKPOINTS; i++)
        hits += outside->process.marks[i].hits;
    if (!hits && !(outside->lacks & 1U << FW_LACK_BREAKPOINTS))
        outside->lacks |= 1U << FW_LACK_PRESENT;
}

void fw_outside_collect(void *self, bool ending_capture, struct fw_buffer *messages)
{
    struct fw_outside *outside = self;
    struct fw_watched_process *process = &outside->process;
    int64_t now_ns = fw_clock_ns();
    process->messages = messages;
    if (outside->has_said_end)
        return;
    if (!outside->listed_ns)
        introduce(outside);
    if (process->has_new_thread || now_ns - outside->listed_ns >= listing_period_ns)
        list_threads(outside, now_ns);
    watch_threads(outside);
    outside->has_said_end = process->has_ended || !outside->threads.count;
    if (ending_capture || outside->has_said_end)
        end_capture(outside);
    if (outside->lacks != outside->lacks_sent)
        post_named(outside, (struct fw_named_record){{FW_RECORD_LACKS}, .flags = outside->lacks},
                   NULL);
    outside->lacks_sent = outside->lacks;
    if (outside->has_said_end)
        fw_watched_post(process, 0, FW_MESSAGE_END, &(struct fw_end_message){now_ns},
                        sizeof(struct fw_end_message));
}

void fw_outside_close(struct fw_outside *outside)
{
    if (!outside)
        return;
    FW_EACH (thread, outside->threads)
        release_thread(thread);
    FW_RELEASE(outside->threads);
    fw_map_release(&outside->tried);
    fw_map_release(&outside->process.function_by_name);
    fw_outside_python_close();
    free(outside);
}

#include "record/recorded.h"

#include "support/os/thread.h"

struct fw_recorded *fw_recorded_new(struct fw_shared *shared, struct fw_naming *naming,
                                    uint32_t image, const struct fw_process_message *process)
{
    struct fw_recorded *recorded = fw_alloc(1, sizeof *recorded);
    struct fw_capture *capture = fw_capture_new();
    recorded->shared = shared;
    recorded->image = image;
    recorded->foreign = process->foreign;
    recorded->capture = capture;
    recorded->unwinder = fw_unwinder_new(capture, shared, naming,
                                         process->foreign ? 0 : process->pid, process->word_bytes);
    recorded->pid = process->pid;
    capture->pid = process->own_pid;
    capture->process = fw_intern_text(&capture->strings, process->name);
    char cores[16];
    snprintf(cores, sizeof cores, "%d", fw_core_count());
    capture->facts[FW_FACT_CORES] = fw_intern_text(&capture->strings, cores);
#ifdef _WIN32
    capture->facts[FW_FACT_ON_WINDOWS] = fw_intern_text(&capture->strings, "yes");
#endif
    fw_private_words_gather(&recorded->private_words, process->foreign ? 0 : process->pid,
                            process->executable, process->name);
    if (process->foreign)
        fw_capture_add_missing(capture, "Function names: the program ran in a container that "
                                        "could not be seen into. Run framewhy inside it.");
    if (process->not_preloaded)
        fw_capture_add_missing(capture,
                               "Locks, sleeps, file calls and OpenGL calls: something removed "
                               "framewhy from LD_PRELOAD, so only its Vulkan layer was loaded. Put "
                               "`framewhy run --` directly before the game.");
    if (!fw_kernel_can_sample())
        fw_capture_add_missing(capture, "Samples of running threads: they need Linux %s.",
                               FW_FIRST_SAMPLING_KERNEL);
    return recorded;
}

void fw_recorded_free(struct fw_recorded *recorded)
{
    fw_unwinder_free(recorded->unwinder);
    fw_capture_free(recorded->capture);
    fw_private_words_release(&recorded->private_words);
    FW_RELEASE(recorded->threads);
    FW_RELEASE(recorded->surfaces);
    fw_map_release(&recorded->surface_by_id);
    fw_map_release(&recorded->thread_by_tid);
    fw_map_release(&recorded->queue_by_name);
    fw_map_release(&recorded->name_by_id);
    fw_map_release(&recorded->marker_by_id);
    fw_map_release(&recorded->name_by_pid);
    fw_map_release(&recorded->draw_states);
    fw_map_release(&recorded->draw_stacks);
    free(recorded);
}

void fw_recorded_begin_capture(struct fw_recorded *recorded, struct fw_fwy_writer *writer)
{
    recorded->output = fw_fwy_add_process(writer, recorded->capture);
    recorded->capture->warnings.count = 0;
    recorded->capture->began_with_program = false;
    recorded->capture->interrupted_ns = 0;
    recorded->surfaces.count = 0;
    fw_map_clear(&recorded->surface_by_id);
    FW_EACH (thread, recorded->threads)
        thread->usage.time_ns = 0;
}

static struct fw_recorded_surface *surface_of(struct fw_recorded *recorded, uint64_t id)
{
    int64_t *position = fw_map_slot(&recorded->surface_by_id, id);
    if (!*position) {
        FW_PUSH(recorded->surfaces, (struct fw_recorded_surface){id});
        *position = (int64_t)recorded->surfaces.count;
    }
    return &recorded->surfaces.items[*position - 1];
}

void fw_recorded_add_present(struct fw_recorded *recorded, struct fw_fwy_present present)
{
    /* A present that was made before the capture began leaves its first here a later number. */
    if (!recorded->presents++)
        recorded->capture->began_with_program =
            present.number == 0 && (recorded->seen_from_start || present.surface == 1);
    struct fw_recorded_surface *surface = surface_of(recorded, present.surface);
    if (surface->presented_ns || recorded->seen_from_start)
        recorded->lost_presents |= present.number != surface->next_number;
    recorded->dropped_at_present = recorded->dropped;
    surface->presented_ns = present.end_ns;
    surface->next_number = present.number + 1;
    fw_fwy_add_present(recorded->output, present);
}

void fw_recorded_close_surface(struct fw_recorded *recorded, uint64_t surface, int64_t time_ns)
{
    *(surface ? &surface_of(recorded, surface)->closed_ns : &recorded->exited_ns) = time_ns;
}

static bool was_open(const struct fw_recorded *recorded, const struct fw_recorded_surface *surface,
                     int64_t time_ns)
{
    /* The child of a vfork exits in its parent's name, which a later present belies. */
    bool exited = recorded->exited_ns >= surface->presented_ns && recorded->exited_ns < time_ns;
    bool closed = surface->closed_ns >= surface->presented_ns && surface->closed_ns < time_ns;
    return surface->presented_ns && surface->presented_ns <= time_ns && !exited && !closed;
}

bool fw_recorded_interrupt(struct fw_recorded *recorded, int64_t time_ns)
{
    FW_EACH (surface, recorded->surfaces)
        if (was_open(recorded, surface, time_ns))
            recorded->capture->interrupted_ns = time_ns;
    if (!recorded->capture->interrupted_ns)
        return false;
    FW_EACH (surface, recorded->surfaces)
        if (!was_open(recorded, surface, time_ns))
            fw_fwy_add_closed_surface(recorded->output, surface->id);
    return true;
}

struct fw_recorded_thread *fw_recorded_thread_of(struct fw_recorded *recorded, int32_t tid,
                                                 bool is_new)
{
    int64_t *position = fw_map_slot(&recorded->thread_by_tid, (uint32_t)tid);
    /* The kernel uses an id again once its thread has ended. */
    if (!*position || (is_new && recorded->threads.items[*position - 1].name)) {
        FW_PUSH(recorded->threads, (struct fw_recorded_thread){tid, FW_NO_THREAD});
        *position = (int64_t)recorded->threads.count;
    }
    return &recorded->threads.items[*position - 1];
}

static uint32_t add_thread(struct fw_recorded *recorded, struct fw_recorded_thread *thread)
{
    thread->index = (uint32_t)recorded->capture->threads.count;
    FW_PUSH(recorded->capture->threads,
            (struct fw_thread){thread->tid, thread->name, thread->role});
    return thread->index;
}

uint32_t fw_recorded_thread_index(struct fw_recorded *recorded, int32_t tid)
{
    struct fw_recorded_thread *thread = fw_recorded_thread_of(recorded, tid, false);
    if (thread->index != FW_NO_THREAD)
        return thread->index;
    uint32_t index = add_thread(recorded, thread);
    /* Its starter comes too, and that one's, as far as one that is there already. */
    for (bool added = true; added && thread->starter;) {
        const int64_t *position = fw_map_find(&recorded->thread_by_tid, (uint32_t)thread->starter);
        struct fw_recorded_thread *starter =
            position ? &recorded->threads.items[*position - 1] : NULL;
        if (!starter || starter->started_ns >= thread->started_ns)
            break;
        added = starter->index == FW_NO_THREAD;
        uint32_t starter_index = added ? add_thread(recorded, starter) : starter->index;
        recorded->capture->threads.items[thread->index].starter = starter_index + 1;
        recorded->capture->threads.items[thread->index].started_ns = thread->started_ns;
        thread = starter;
    }
    return index;
}

fw_str fw_recorded_public_name(struct fw_recorded *recorded, const char *name)
{
    struct fw_buffer shown = {0};
    fw_private_words_hide(&recorded->private_words, name, &shown);
    fw_str id = fw_intern(&recorded->capture->strings, shown.data, shown.length);
    fw_buffer_release(&shown);
    return id;
}

static void name_thread(struct fw_recorded *recorded, struct fw_recorded_thread *thread,
                        const char *given)
{
    thread->name = fw_recorded_public_name(recorded, given);
    if (thread->index != FW_NO_THREAD)
        recorded->capture->threads.items[thread->index].name = thread->name;
}

void fw_recorded_name_thread(struct fw_recorded *recorded, int32_t tid, fw_name script_name)
{
    struct fw_recorded_thread *thread = fw_recorded_thread_of(recorded, tid, false);
    if (thread->script_name == script_name)
        return;
    struct fw_strings given = {0};
    const char *name = fw_string(&given, fw_shared_name(recorded->shared, script_name, &given));
    if (name) {
        thread->script_name = script_name;
        name_thread(recorded, thread, name);
    }
    fw_strings_release(&given);
}

void fw_recorded_describe_thread(struct fw_recorded *recorded, int32_t tid,
                                 const struct fw_thread_message *message)
{
    struct fw_recorded_thread *thread = fw_recorded_thread_of(recorded, tid, message->is_new);
    if (!thread->script_name)
        name_thread(recorded, thread, message->name);
    if (message->is_new && message->started_ns >= recorded->earliest_ns &&
        message->started_ns <= recorded->now_ns) {
        thread->starter = message->starter;
        thread->started_ns = message->started_ns;
    }
    if (message->is_new) {
        if (fw_is_driver_thread(recorded->unwinder, message->start_routine, message->born_in_api))
            thread->role = FW_THREAD_DRIVER;
        if (thread->role == FW_THREAD_DRIVER)
            fw_shared_mark_driver(recorded->shared, message->slot, tid);
    }
    if (thread->index != FW_NO_THREAD)
        recorded->capture->threads.items[thread->index].role = thread->role;
}

fw_str fw_recorded_name(struct fw_recorded *recorded, fw_name name)
{
    if (!fw_shared_name_is_plain(name))
        return fw_shared_name(recorded->shared, name, &recorded->capture->strings);
    int64_t *known = fw_map_slot(&recorded->name_by_id, name);
    if (!*known)
        *known = fw_shared_name(recorded->shared, name, &recorded->capture->strings);
    return (fw_str)*known;
}

fw_str fw_recorded_marker(struct fw_recorded *recorded, fw_name name)
{
    int64_t *known =
        fw_shared_name_is_plain(name) ? fw_map_slot(&recorded->marker_by_id, name) : &(int64_t){0};
    if (*known)
        return (fw_str)*known;
    struct fw_strings given = {0};
    struct fw_buffer shown = {0};
    fw_str text = fw_shared_name(recorded->shared, name, &given);
    if (text) {
        fw_private_words_hide_in_marker(&recorded->private_words, fw_string(&given, text), &shown);
        *known = fw_intern(&recorded->capture->strings, shown.data, shown.length);
    }
    fw_buffer_release(&shown);
    fw_strings_release(&given);
    return (fw_str)*known;
}

fw_str fw_recorded_function(struct fw_recorded *recorded, uint32_t function)
{
    if (function >= FW_FUNCTION_LIMIT)
        return 0;
    if (!recorded->functions[function])
        recorded->functions[function] =
            fw_recorded_name(recorded, fw_shared_function_of(recorded->shared, function).name);
    return recorded->functions[function];
}

fw_stack fw_recorded_site_stack(const struct fw_recorded *recorded, fw_site site)
{
    fw_site number = site & ~FW_SITE_UNSURE;
    if (number > FW_SITE_LIMIT)
        return 0;
    return site == number ? recorded->sites[number].whole : recorded->sites[number].innermost;
}

bool fw_recorded_believes(struct fw_recorded *recorded, int64_t start_ns, int64_t end_ns)
{
    bool sound =
        start_ns >= recorded->earliest_ns && start_ns <= end_ns && end_ns <= recorded->now_ns;
    recorded->damaged |= !sound;
    return sound;
}

#include "record/sources/shared.h"

#include <string.h>

#include "probe/protocol.h"
#include "support/os/clock.h"
#include "support/text/private.h"

bool fw_shared_open(struct fw_shared_memory *memory, const char *frame_on, struct fw_error *err)
{
    if (frame_on && strlen(frame_on) > FW_SHARED_NAME_LENGTH)
        return fw_fail(err, "--frame-on takes a name of up to %d bytes", FW_SHARED_NAME_LENGTH);
    if (!fw_shared_map(memory, err))
        return false;
    struct fw_shared *shared = memory->shared;
    shared->magic = FW_SHARED_MAGIC;
    shared->tick_ns[0] = fw_clock_ns();
    snprintf(shared->frame_on, sizeof shared->frame_on, "%s", frame_on ? frame_on : "");
    return true;
}

void fw_shared_set_recording(struct fw_shared *shared, bool recording)
{
    shared->recording = recording;
}

void fw_shared_plan_inspection(struct fw_shared *shared, uint32_t frame, bool experiments)
{
    shared->inspect.wanted = true;
    shared->inspect.frame = frame;
    shared->inspect.experiments = experiments;
}

void fw_shared_ask_inspection(struct fw_shared *shared)
{
    shared->inspect.asked++;
}

struct fw_shared_status fw_shared_status_of(const struct fw_shared *shared)
{
    return (struct fw_shared_status){.probe_loaded = shared->images,
                                     .frame_on_known = shared->frame_on_known,
                                     .computed = shared->computes,
                                     .names_missed = shared->names_missed,
                                     .threads_missed = shared->threads_missed,
                                     .thread_limit = FW_SHARED_THREADS};
}

static void fill_in_number(char text[FW_SHARED_NAME_LENGTH + 1], uint32_t number)
{
    static const char digit[] = {FW_SERIES_DIGIT, '\0'};
    char series[FW_SHARED_NAME_LENGTH + 1];
    memcpy(series, text, sizeof series);
    size_t start = strcspn(series, digit), width = strspn(series + start, digit);
    snprintf(text + start, sizeof series - start, "%0*u%s", (int)width, (unsigned)number,
             series + start + width);
}

fw_str fw_shared_name(const struct fw_shared *shared, fw_name id, struct fw_strings *strings)
{
    char text[FW_SHARED_NAME_LENGTH + 1];
    bool numbered = id & FW_NUMBERED_NAME;
    fw_name name = numbered ? shared->series[(id >> FW_NAME_NUMBER_BITS) % FW_SHARED_SERIES] : id;
    if (!name || name >= FW_SHARED_NAME_BYTES - FW_SHARED_NAME_LENGTH)
        return 0;
    memcpy(text, shared->names + name, sizeof text);
    text[sizeof text - 1] = '\0';
    if (numbered)
        fill_in_number(text, id % (1U << FW_NAME_NUMBER_BITS));
    /* Programs name markers after the files that they load. */
    struct fw_buffer hidden = {0};
    fw_hide_private(&hidden, text);
    fw_str interned = fw_intern(strings, hidden.data, hidden.length);
    fw_buffer_release(&hidden);
    return interned;
}

struct fw_known_function fw_shared_function_of(const struct fw_shared *shared, uint32_t function)
{
    if (function >= FW_FUNCTION_LIMIT)
        return (struct fw_known_function){0};
    const struct fw_shared_function *known = &shared->functions[function];
    return (struct fw_known_function){known->name, known->kind, known->of_api};
}

fw_name fw_shared_add_name(struct fw_shared *shared, const char *text, size_t length)
{
    fw_name name = shared->name_bytes_used + 1;
    if (length > FW_SHARED_NAME_LENGTH || name >= FW_SHARED_NAME_BYTES - FW_SHARED_NAME_LENGTH - 1)
        return 0;
    memcpy(shared->names + name, text, length);
    shared->name_bytes_used = name + (uint32_t)length;
    return name;
}

void fw_shared_define_function(struct fw_shared *shared, uint32_t function,
                               struct fw_known_function known)
{
    shared->functions[function].kind = known.kind;
    shared->functions[function].of_api = known.of_api;
    shared->functions[function].name = known.name;
}

bool fw_shared_name_is_plain(fw_name id)
{
    return id && id < FW_SHARED_NAME_BYTES;
}

struct fw_site_path *fw_shared_site_path(struct fw_shared *shared, uint32_t image, fw_site site)
{
    return &shared->site_paths[fw_site_path_index(image, site)];
}

void fw_shared_mark_driver(struct fw_shared *shared, uint32_t slot, int32_t tid)
{
    if (shared->slots[slot].tid == tid)
        shared->slots[slot].driver = 1;
}

void fw_shared_ask_for_file_names(struct fw_shared *shared)
{
    shared->file_names = 1;
}

void fw_shared_record_every_process(struct fw_shared *shared)
{
    shared->headless = 1;
}

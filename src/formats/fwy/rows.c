#include "formats/fwy/rows.h"

#include <string.h>

#include "formats/fwy/cells.h"
#include "knowledge/calls.h"

FW_FWY_INLINE uint32_t thread(struct fw_fwy_table *table, int column, uint32_t index)
{
    return fw_fwy_below(table, column, index, table->bounds.threads,
                        "a row names an unknown thread");
}

/* FW_NO_THREAD wraps round to 0. */
FW_FWY_INLINE uint32_t thread_or_none(struct fw_fwy_table *table, int column, uint32_t index)
{
    size_t count = table->bounds.threads + 1;
    return fw_fwy_below(table, column, index + 1, count, "a row names an unknown thread") - 1;
}

FW_FWY_INLINE uint8_t descriptor(struct fw_fwy_table *table, int column, uint8_t value)
{
    return fw_fwy_has(table, column) ? fw_fwy_choice(table, column, value, FW_DESCRIPTOR_DEVICE + 1,
                                                     FW_DESCRIPTOR_UNKNOWN)
                                     : FW_DESCRIPTOR_UNKNOWN;
}

FW_FWY_INLINE int64_t next_time(struct fw_fwy_table *table, int column, int64_t ns)
{
    table->previous_ns = fw_fwy_time(table, column, ns, table->previous_ns);
    return table->previous_ns;
}

static int64_t frame_number(struct fw_fwy_table *table, int column, int64_t number)
{
    int64_t step = fw_fwy_signed(table, column, fw_add_ns(number, -table->previous_number));
    table->previous_number = fw_add_ns(table->previous_number, step);
    fw_fwy_require(table, table->previous_number >= 0, "a frame's number is negative");
    return table->previous_number;
}

void fw_fwy_identity_row(struct fw_fwy_table *table, struct fw_fwy_identity *row)
{
    row->pid = fw_fwy_signed(table, 0, row->pid);
    row->name = fw_fwy_text(table, 1, row->name, &row->name_length);
}

void fw_fwy_stack_row(struct fw_fwy_table *table, struct fw_stack_frame *row)
{
    row->caller = fw_fwy_stack_id(table, 0, row->caller);
    row->function = fw_fwy_string(table, 1, row->function);
    row->file = fw_fwy_string(table, 2, row->file);
    row->line = fw_fwy_word(table, 3, row->line);
    row->module = fw_fwy_string(table, 4, row->module);
    row->origin = fw_fwy_choice(table, 5, row->origin, FW_CODE_DRIVER + 1, FW_CODE_SYSTEM);
    if (!fw_fwy_has(table, 6))
        return;
    row->flags = fw_fwy_word(table, 6, row->flags) & (2 * FW_FRAME_INTERRUPTED - 1);
    row->language = fw_fwy_choice(table, 7, row->language, FW_LANGUAGE_COUNT, FW_LANGUAGE_UNKNOWN);
    row->build_id = fw_fwy_string(table, 8, row->build_id);
    row->offset = fw_fwy_number(table, 9, row->offset, UINT64_MAX);
    row->into_function = fw_fwy_word(table, 10, row->into_function);
}

/* Takes `column` and the next. */
static fw_str own_text(struct fw_fwy_table *table, int column, fw_str id,
                       struct fw_strings *strings)
{
    const char *text = fw_string(strings, id);
    size_t length = text ? strlen(text) : 0;
    text = fw_fwy_text(table, column, text, &length);
    return table->reading && length ? fw_intern(strings, text, length) : id;
}

void fw_fwy_name_row(struct fw_fwy_table *table, struct fw_fwy_name *row,
                     struct fw_strings *strings)
{
    row->build_id = own_text(table, 0, row->build_id, strings);
    row->outcome = fw_fwy_choice(table, 2, row->outcome, FW_FWY_OUTCOME_COUNT, FW_FWY_UNREADABLE);
    row->offset = fw_fwy_number(table, 3, row->offset, UINT64_MAX);
    row->position = (uint8_t)fw_fwy_number(table, 4, row->position, UINT8_MAX);
    row->callee = fw_fwy_number(table, 5, row->callee, UINT64_MAX);
    row->function = own_text(table, 6, row->function, strings);
    row->file = own_text(table, 8, row->file, strings);
    row->line = fw_fwy_word(table, 10, row->line);
    row->language = fw_fwy_choice(table, 11, row->language, FW_LANGUAGE_COUNT, FW_LANGUAGE_UNKNOWN);
}

void fw_fwy_entry_row(struct fw_fwy_table *table, struct fw_fwy_entry *row)
{
    row->list = fw_fwy_word(table, 0, row->list);
    row->index = fw_fwy_word(table, 1, row->index);
    row->text = fw_fwy_string(table, 2, row->text);
    row->traits = fw_fwy_word(table, 3, row->traits);
    row->id = fw_fwy_signed(table, 4, row->id);
    if (!fw_fwy_has(table, 5))
        return;
    row->starter = fw_fwy_word(table, 5, row->starter);
    row->time_ns = fw_fwy_moment(table, 6, row->time_ns, 0);
}

void fw_fwy_point_row(struct fw_fwy_table *table, struct fw_fwy_point *row)
{
    row->kind = fw_fwy_choice(table, 0, row->kind, UINT8_MAX + 1, FW_COUNTER_OTHER);
    row->name = fw_fwy_string(table, 1, row->name);
    row->point.time_ns = next_time(table, 2, row->point.time_ns);
    uint64_t bits;
    memcpy(&bits, &row->point.value, sizeof bits);
    /* Swapped, the zeros that end most values cost nothing. */
    bits = __builtin_bswap64(fw_fwy_number(table, 3, __builtin_bswap64(bits), UINT64_MAX));
    memcpy(&row->point.value, &bits, sizeof bits);
}

void fw_fwy_present_row(struct fw_fwy_table *table, struct fw_fwy_present *row)
{
    row->surface = fw_fwy_number(table, 0, row->surface, UINT64_MAX);
    row->number = frame_number(table, 1, row->number);
    fw_fwy_extent(table, 2, &row->start_ns, &row->end_ns);
    row->thread = thread_or_none(table, 4, row->thread);
    row->name = fw_fwy_string(table, 5, row->name);
    row->pixels = fw_fwy_has(table, 6) ? fw_fwy_word(table, 6, row->pixels) : 0;
}

void fw_fwy_totals_row(struct fw_fwy_table *table, struct fw_fwy_totals *row)
{
    row->surface = fw_fwy_number(table, 0, row->surface, UINT64_MAX);
    row->number = frame_number(table, 1, row->number);
    row->gpu_busy_ns = fw_fwy_length(table, 2, row->gpu_busy_ns);
    row->gpu_span_ns = fw_fwy_length(table, 3, row->gpu_span_ns);
    row->gpu_wait_ns = fw_fwy_length(table, 4, row->gpu_wait_ns);
}

void fw_fwy_interruption_row(struct fw_fwy_table *table, struct fw_interruption *row)
{
    fw_fwy_extent(table, 0, &row->start_ns, &row->end_ns);
    row->kind = fw_fwy_choice(table, 2, row->kind, UINT8_MAX, UINT8_MAX);
}

void fw_fwy_span_row(struct fw_fwy_table *table, struct fw_span *span, struct fw_link *link)
{
    enum {
        no_link,
        link_without_time,
        link_with_time
    };
    span->thread = thread(table, 0, span->thread);
    fw_fwy_extent(table, 1, &span->start_ns, &span->end_ns);
    span->name = fw_fwy_string(table, 3, span->name);
    span->kind = fw_fwy_choice(table, 4, span->kind, FW_CALL_KIND_COUNT, 0);
    span->flags = (uint16_t)fw_fwy_word(table, 5, span->flags);
    span->stack = fw_fwy_stack_id(table, 6, span->stack);
    span->cpu_us = (int32_t)fw_fwy_optional(table, 7, span->cpu_us, INT32_MAX);
    span->descriptor = descriptor(table, 15, span->descriptor);

    uint32_t form = link->time_ns == FW_UNKNOWN_NS ? link_without_time : link_with_time;
    span->link = (uint32_t)fw_fwy_number(table, 8, span->link ? form : no_link, link_with_time);
    if (span->link == no_link)
        return;
    link->time_ns = span->link == link_with_time
                        ? fw_fwy_moment(table, 9, link->time_ns, span->end_ns)
                        : FW_UNKNOWN_NS;
    link->object = fw_fwy_number(table, 10, link->object, UINT64_MAX);
    link->object_type = fw_fwy_string(table, 11, link->object_type);
    link->thread = thread_or_none(table, 12, link->thread);
    link->name = fw_fwy_string(table, 13, link->name);
    link->stack = fw_fwy_stack_id(table, 14, link->stack);
}

void fw_fwy_gpu_span_row(struct fw_fwy_table *table, struct fw_gpu_span *row)
{
    row->queue =
        fw_fwy_below(table, 0, row->queue, table->bounds.queues, "a row names an unknown queue");
    fw_fwy_extent(table, 1, &row->start_ns, &row->end_ns);
    row->submit_ns = fw_fwy_time(table, 3, row->submit_ns, table->previous_number);
    table->previous_number = row->submit_ns;
    row->name = fw_fwy_string(table, 4, row->name);
    row->flags = (uint16_t)fw_fwy_word(table, 5, row->flags);
    row->depth = (uint16_t)fw_fwy_word(table, 6, row->depth);
    if (!fw_fwy_has(table, 7))
        return;
    row->submitter = thread_or_none(table, 7, row->submitter - 1) + 1;
    if (fw_fwy_number(table, 8, row->after_submit_ns != 0, 1))
        row->after_submit_ns = fw_fwy_moment(table, 9, row->after_submit_ns, row->submit_ns);
}

void fw_fwy_sample_row(struct fw_fwy_table *table, struct fw_sample *row)
{
    row->thread = thread(table, 0, row->thread);
    row->time_ns = next_time(table, 1, row->time_ns);
    int64_t weight_ns = fw_fwy_length(table, 2, row->weight_ns);
    row->weight_ns = (uint32_t)fw_max_i64(0, fw_min_i64(weight_ns, UINT32_MAX));
    row->stack = fw_fwy_stack_id(table, 3, row->stack);
    row->call = fw_fwy_string(table, 4, row->call);
    row->state = fw_fwy_choice(table, 5, row->state, FW_SAMPLE_FAULT + 1, FW_SAMPLE_BLOCKED);
    row->flags = fw_fwy_has(table, 6) ? (uint8_t)fw_fwy_word(table, 6, row->flags) : 0;
    row->descriptor = descriptor(table, 7, row->descriptor);
}

void fw_fwy_slice_row(struct fw_fwy_table *table, struct fw_slice *row)
{
    row->thread = thread(table, 0, row->thread);
    fw_fwy_extent(table, 1, &row->start_ns, &row->end_ns);
    row->run_ns = fw_fwy_length(table, 3, row->run_ns);
    row->ready_ns = fw_fwy_length(table, 4, row->ready_ns);
    row->system_ns = fw_fwy_length(table, 5, row->system_ns);
    row->minor_faults = (int32_t)fw_fwy_optional(table, 6, row->minor_faults, INT32_MAX);
    row->major_faults = (int32_t)fw_fwy_optional(table, 7, row->major_faults, INT32_MAX);
}

void fw_fwy_call_count_row(struct fw_fwy_table *table, struct fw_call_count *row)
{
    row->time_ns = next_time(table, 0, row->time_ns);
    row->name = fw_fwy_string(table, 1, row->name);
    row->kind = fw_fwy_choice(table, 2, row->kind, FW_CALL_KIND_COUNT, 0);
    row->count = fw_fwy_word(table, 3, row->count);
    row->wasteful = fw_fwy_word(table, 4, row->wasteful);
    row->total_ns = fw_fwy_optional(table, 5, row->total_ns, FW_MAX_TIME_NS);
    row->sampled = fw_fwy_number(table, 6, row->sampled, 1);
}

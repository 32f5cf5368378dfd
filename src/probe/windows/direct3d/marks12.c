#define COBJMACROS
#include "probe/windows/direct3d/marks12.h"

#include <stdlib.h>

#include "probe/core.h"
#include "probe/windows/direct3d/owned.h"

enum {
    MOST_MARKS = 1024, /* In one list. */
    KEPT_FOR_ENDS = 64,
    NO_SPAN = -1,
};

struct list_marks {
    struct fw_owned owned;
    ID3D12QueryHeap *queries; /* NULL if the list can have none. */
    uint32_t count, skipped_depth;
    fw_name names[MOST_MARKS];
};

static void end_marks(struct fw_owned *owned)
{
    fw_let_go(((struct list_marks *)owned)->queries);
    free(owned);
}

/* The list keeps it, and only one thread at a time may use a list. */
static struct list_marks *marks_of(void *list)
{
    struct list_marks *marks = NULL;
    if (ID3D12Object_GetPrivateData((ID3D12Object *)list, &fw_owned_key, &(UINT){sizeof(void *)},
                                    &marks) != S_OK)
        return NULL;
    fw_let_go(marks);
    return marks;
}

/* Bundles have no timestamps, and lists of copies need not. A heap is for one of linked GPUs, and
 * a list does not tell for which. */
static struct list_marks *give_marks(ID3D12GraphicsCommandList *list)
{
    D3D12_COMMAND_LIST_TYPE type = ID3D12GraphicsCommandList_GetType(list);
    struct list_marks *marks = calloc(1, sizeof *marks);
    const D3D12_QUERY_HEAP_DESC heap = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, MOST_MARKS};
    ID3D12Device *device = NULL;
    if (!marks)
        return NULL;
    fw_owned_start(&marks->owned, end_marks);
    if ((type == D3D12_COMMAND_LIST_TYPE_DIRECT || type == D3D12_COMMAND_LIST_TYPE_COMPUTE) &&
        SUCCEEDED(ID3D12GraphicsCommandList_GetDevice(list, &IID_ID3D12Device, (void **)&device)) &&
        ID3D12Device_GetNodeCount(device) == 1)
        ID3D12Device_CreateQueryHeap(device, &heap, &IID_ID3D12QueryHeap, (void **)&marks->queries);
    fw_let_go(device);
    bool is_kept = SUCCEEDED(ID3D12GraphicsCommandList_SetPrivateDataInterface(
        list, &fw_owned_key, &marks->owned.unknown));
    fw_let_go(marks);
    return is_kept ? marks : NULL;
}

void fw_marks12_add(void *list, fw_name name)
{
    struct list_marks *marks = marks_of(list);
    marks = marks ? marks : give_marks(list);
    if (!marks || !marks->queries)
        return;
    if (marks->skipped_depth || (name && marks->count >= MOST_MARKS - KEPT_FOR_ENDS)) {
        marks->skipped_depth += name ? 1 : -1U;
        fw_process.lacks |= 1U << FW_LACK_MARKERS12;
    } else if (marks->count < MOST_MARKS) {
        ID3D12GraphicsCommandList_EndQuery((ID3D12GraphicsCommandList *)list, marks->queries,
                                           D3D12_QUERY_TYPE_TIMESTAMP, marks->count);
        marks->names[marks->count++] = name;
    }
}

void fw_marks12_forget(void *list)
{
    struct list_marks *marks = marks_of(list);
    if (marks)
        marks->count = marks->skipped_depth = 0;
}

void fw_marks12_step(struct fw_open_marks *open, fw_name name)
{
    if (name && open->depth < FW_MARKS12_DEPTH)
        open->names[open->depth] = name;
    open->depth += name ? 1 : open->depth ? -1U : 0;
}

/* Returns its index. */
static int32_t add_span(struct fw_submitted_marks *marks, fw_name name, int32_t start,
                        uint32_t depth)
{
    if (marks->span_count == marks->span_room) {
        uint32_t room = 2 * marks->span_room + FW_MARKS12_DEPTH;
        struct fw_marked_span *spans = realloc(marks->spans, room * sizeof *spans);
        if (!spans)
            return NO_SPAN;
        marks->spans = spans;
        marks->span_room = room;
    }
    marks->spans[marks->span_count] =
        (struct fw_marked_span){name, start, FW_MARKS12_END, (uint16_t)(depth + 1)};
    return (int32_t)marks->span_count++;
}

void fw_marks12_submit(struct fw_submitted_marks *marks, struct fw_open_marks *open,
                       ID3D12CommandList *const *lists, uint32_t count)
{
    /* So many are open only if the program forgets to end some. */
    open->depth = open->depth > FW_MARKS12_DEPTH ? 0 : open->depth;
    int32_t spans[FW_MARKS12_DEPTH], result = 0;
    for (uint32_t depth = 0; depth < open->depth; depth++)
        spans[depth] = add_span(marks, open->names[depth], FW_MARKS12_START, depth);
    for (uint32_t i = 0; i < count; i++) {
        const struct list_marks *list = marks_of(lists[i]);
        if (!list || !list->count)
            continue;
        bool fits = (uint32_t)result + list->count <= FW_MARKS12_RESULTS;
        for (const fw_name *name = list->names; name < list->names + list->count; name++) {
            uint32_t depth = *name ? open->depth : open->depth - 1;
            if (depth < FW_MARKS12_DEPTH && *name)
                spans[depth] = fits ? add_span(marks, *name, result, depth) : NO_SPAN;
            else if (depth < FW_MARKS12_DEPTH && spans[depth] != NO_SPAN)
                marks->spans[spans[depth]].end = fits ? result : marks->spans[spans[depth]].start;
            fw_marks12_step(open, *name);
            result += fits;
        }
        if (!fits) {
            fw_process.lacks |= 1U << FW_LACK_MARKERS12;
            continue;
        }
        /* The program may free a list while it runs. */
        ID3D12QueryHeap_AddRef(list->queries);
        marks->heaps[marks->heap_count++] = (struct fw_held_heap){list->queries, list->count};
    }
}

void fw_marks12_clear(struct fw_submitted_marks *marks)
{
    while (marks->heap_count)
        fw_let_go(marks->heaps[--marks->heap_count].queries);
    marks->span_count = 0;
}

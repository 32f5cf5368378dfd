#define COBJMACROS
#include "probe/windows/direct3d/timer12.h"

#include <stdlib.h>
#include <string.h>

#include "probe/windows/direct3d/marks12.h"
#include "probe/windows/direct3d/owned.h"

enum {
    SLOTS = 256, /* Submits in flight on one queue. */
    PARTING_WAIT_MS = 100,
};
static const int64_t recalibration_ns = 1000 * 1000 * 1000;

/* For a submit with markers: a list that is recorded each time, to fetch their results. */
struct fetch {
    struct fw_submitted_marks marks;
    ID3D12CommandAllocator *memory;
    ID3D12GraphicsCommandList *list;
    ID3D12Resource *results;
};

struct slot {
    ID3D12GraphicsCommandList *before, *after; /* Recorded once, at the slot's first use. */
    uint64_t number;                           /* Of the submit that is in flight, or 0. */
    int64_t submit_ns;
    int32_t tid;
    struct fetch *fetch; /* May be NULL. */
};

/* Its queue owns it. */
struct timer {
    struct fw_owned owned;
    struct timer *next;
    struct fw_lock lock; /* Guards the rest. Taken after that of the list. */
    bool works, calibrated;
    D3D12_COMMAND_QUEUE_DESC kind;
    uint32_t queue_id;
    ID3D12Device *device;
    ID3D12QueryHeap *queries;
    ID3D12Resource *results;
    ID3D12CommandAllocator *memory;
    ID3D12Fence *fence;
    uint64_t submits, frequency, ticks;
    int64_t ticks_ns; /* When the GPU's clock read `ticks`. */
    struct fw_open_marks open;
    struct slot slots[SLOTS];
};

static struct fw_lock list_lock;
static struct timer *timers;

static bool is_idle(const struct timer *timer)
{
    return !timer->submits || ID3D12Fence_GetCompletedValue(timer->fence) >= timer->submits;
}

static void free_fetch(struct fetch *fetch)
{
    fw_marks12_clear(&fetch->marks);
    free(fetch->marks.spans);
    fw_let_go(fetch->list);
    fw_let_go(fetch->memory);
    fw_let_go(fetch->results);
    free(fetch);
}

static void end_timer(struct fw_owned *owned)
{
    struct timer *timer = (struct timer *)owned, **link = &timers;
    fw_lock(&list_lock);
    while (*link != timer)
        link = &(*link)->next;
    *link = timer->next;
    fw_unlock(&list_lock);
    for (ULONGLONG start = GetTickCount64(); !is_idle(timer); Sleep(1)) {
        /* A leak does less harm than freeing what the GPU still uses. */
        if (GetTickCount64() - start > PARTING_WAIT_MS)
            return;
    }
    for (struct slot *slot = timer->slots; slot < timer->slots + SLOTS; slot++) {
        fw_let_go(slot->before);
        fw_let_go(slot->after);
        if (slot->fetch)
            free_fetch(slot->fetch);
    }
    void *const parts[] = {timer->memory, timer->queries, timer->results, timer->fence,
                           timer->device};
    for (size_t i = 0; i < ARRAYSIZE(parts); i++)
        fw_let_go(parts[i]);
    free(timer);
}

static void calibrate(struct timer *timer, ID3D12CommandQueue *queue)
{
    UINT64 ticks = 0, reading = 0;
    if (FAILED(ID3D12CommandQueue_GetClockCalibration(queue, &ticks, &reading)) ||
        llabs(fw_platform_clock_ns(reading) - fw_probe_now_ns()) > recalibration_ns)
        return;
    timer->calibrated = true;
    timer->ticks = ticks;
    timer->ticks_ns = fw_platform_clock_ns(reading);
}

static bool make_results(const struct timer *timer, size_t count, ID3D12Resource **results)
{
    UINT nodes = timer->kind.NodeMask;
    D3D12_HEAP_PROPERTIES place = {D3D12_HEAP_TYPE_READBACK, .CreationNodeMask = nodes,
                                   .VisibleNodeMask = nodes};
    D3D12_RESOURCE_DESC buffer = {D3D12_RESOURCE_DIMENSION_BUFFER,
                                  .Width = count * sizeof(uint64_t),
                                  .Height = 1,
                                  .DepthOrArraySize = 1,
                                  .MipLevels = 1,
                                  .SampleDesc.Count = 1,
                                  .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    return SUCCEEDED(ID3D12Device_CreateCommittedResource(
        timer->device, &place, D3D12_HEAP_FLAG_NONE, &buffer, D3D12_RESOURCE_STATE_COPY_DEST, NULL,
        &IID_ID3D12Resource, (void **)results));
}

static bool make_memory(const struct timer *timer, ID3D12CommandAllocator **memory)
{
    return SUCCEEDED(ID3D12Device_CreateCommandAllocator(
        timer->device, timer->kind.Type, &IID_ID3D12CommandAllocator, (void **)memory));
}

static bool make_list(const struct timer *timer, ID3D12CommandAllocator *memory,
                      ID3D12GraphicsCommandList **list)
{
    return SUCCEEDED(ID3D12Device_CreateCommandList(timer->device, timer->kind.NodeMask,
                                                    timer->kind.Type, memory, NULL,
                                                    &IID_ID3D12GraphicsCommandList, (void **)list));
}

static bool make_parts(struct timer *timer, ID3D12CommandQueue *queue)
{
    D3D12_QUERY_HEAP_DESC heap = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, 2 * SLOTS, timer->kind.NodeMask};
    return SUCCEEDED(ID3D12CommandQueue_GetTimestampFrequency(queue, &timer->frequency)) &&
           timer->frequency &&
           SUCCEEDED(
               ID3D12CommandQueue_GetDevice(queue, &IID_ID3D12Device, (void **)&timer->device)) &&
           SUCCEEDED(ID3D12Device_CreateQueryHeap(timer->device, &heap, &IID_ID3D12QueryHeap,
                                                  (void **)&timer->queries)) &&
           make_results(timer, heap.Count, &timer->results) && make_memory(timer, &timer->memory) &&
           SUCCEEDED(ID3D12Device_CreateFence(timer->device, 0, D3D12_FENCE_FLAG_NONE,
                                              &IID_ID3D12Fence, (void **)&timer->fence));
}

/* The caller releases it. Not every queue for copies or video has timestamps, so those get none. */
static struct timer *timer_of(ID3D12CommandQueue *queue)
{
    struct timer *timer = NULL;
    if (ID3D12CommandQueue_GetPrivateData(queue, &fw_owned_key, &(UINT){sizeof(void *)}, &timer) ==
        S_OK)
        return timer;
    D3D12_COMMAND_QUEUE_DESC kind;
    queue->lpVtbl->GetDesc(queue, &kind);
    bool draws = kind.Type == D3D12_COMMAND_LIST_TYPE_DIRECT;
    if (!draws && kind.Type != D3D12_COMMAND_LIST_TYPE_COMPUTE)
        return NULL;
    timer = calloc(1, sizeof *timer);
    if (!timer)
        return NULL;
    fw_owned_start(&timer->owned, end_timer);
    timer->kind = kind;
    timer->works = make_parts(timer, queue);
    calibrate(timer, queue);
    timer->queue_id =
        fw_probe_queue(draws ? "direct" : "compute", FW_PROBE_GPU_COMPUTE | FW_PROBE_GPU_TRANSFER |
                                                         (draws ? FW_PROBE_GPU_GRAPHICS : 0));
    fw_lock(&list_lock);
    timer->next = timers;
    timers = timer;
    fw_unlock(&list_lock);
    timer->works &= SUCCEEDED(
        ID3D12CommandQueue_SetPrivateDataInterface(queue, &fw_owned_key, &timer->owned.unknown));
    return timer;
}

static bool record_list(struct timer *timer, UINT query, ID3D12GraphicsCommandList **list)
{
    if (!make_list(timer, timer->memory, list))
        return false;
    ID3D12GraphicsCommandList_EndQuery(*list, timer->queries, D3D12_QUERY_TYPE_TIMESTAMP, query);
    if (query % 2)
        ID3D12GraphicsCommandList_ResolveQueryData(*list, timer->queries,
                                                   D3D12_QUERY_TYPE_TIMESTAMP, query - 1, 2,
                                                   timer->results, (query - 1) * sizeof(uint64_t));
    return SUCCEEDED(ID3D12GraphicsCommandList_Close(*list));
}

static struct slot *take_slot(struct timer *timer)
{
    for (UINT i = 0; timer->works && i < SLOTS; i++) {
        struct slot *slot = &timer->slots[i];
        if (!slot->before)
            timer->works = record_list(timer, 2 * i, &slot->before) &&
                           record_list(timer, 2 * i + 1, &slot->after);
        if (timer->works && !slot->number)
            return slot;
    }
    return NULL;
}

/* Returns the list to run after the program's, or NULL if none of those has a marker. */
static ID3D12GraphicsCommandList *record_fetch(struct timer *timer, struct fetch *fetch)
{
    if (!fetch->marks.heap_count)
        return NULL;
    bool is_open =
        fetch->list
            ? SUCCEEDED(ID3D12CommandAllocator_Reset(fetch->memory)) &&
                  SUCCEEDED(ID3D12GraphicsCommandList_Reset(fetch->list, fetch->memory, NULL))
            : make_results(timer, FW_MARKS12_RESULTS, &fetch->results) &&
                  make_memory(timer, &fetch->memory) &&
                  make_list(timer, fetch->memory, &fetch->list);
    for (uint32_t i = 0, first = 0; is_open && i < fetch->marks.heap_count; i++) {
        const struct fw_held_heap *heap = &fetch->marks.heaps[i];
        ID3D12GraphicsCommandList_ResolveQueryData(fetch->list, heap->queries,
                                                   D3D12_QUERY_TYPE_TIMESTAMP, 0, heap->count,
                                                   fetch->results, first * sizeof(uint64_t));
        first += heap->count;
    }
    if (is_open && SUCCEEDED(ID3D12GraphicsCommandList_Close(fetch->list)))
        return fetch->list;
    fw_marks12_clear(&fetch->marks);
    timer->works = false;
    return NULL;
}

static int64_t time_of(const struct timer *timer, uint64_t ticks)
{
    return timer->ticks_ns +
           (int64_t)((double)(int64_t)(ticks - timer->ticks) * 1e9 / (double)timer->frequency);
}

static void bound_clock(struct timer *timer, const uint64_t ticks[2], int64_t submit_ns)
{
    timer->ticks_ns = timer->ticks_ns ? time_of(timer, ticks[0]) : submit_ns;
    timer->ticks = ticks[0];
    timer->ticks_ns = fw_gpu_start_within(timer->ticks_ns, time_of(timer, ticks[1]), submit_ns);
}

static void send_markers(const struct timer *timer, struct fetch *fetch,
                         struct fw_gpu_span_record whole)
{
    const uint64_t *ticks = NULL;
    if (fetch->marks.heap_count &&
        FAILED(ID3D12Resource_Map(fetch->results, 0, NULL, (void **)&ticks)))
        fetch->marks.span_count = 0;
    for (uint32_t i = 0; i < fetch->marks.span_count; i++) {
        const struct fw_marked_span *span = &fetch->marks.spans[i];
        struct fw_gpu_span_record part = whole;
        part.name = span->name;
        part.flags = FW_PROBE_GPU_MARKER;
        part.depth = span->depth;
        if (ticks && span->start >= 0)
            part.start_ns = time_of(timer, ticks[span->start]);
        if (ticks && span->end >= 0)
            part.end_ns = time_of(timer, ticks[span->end]);
        if (span->start != span->end && fw_gpu_span_fit(&part, &whole))
            fw_probe_gpu_span(part);
    }
    if (ticks)
        ID3D12Resource_Unmap(fetch->results, 0, &(D3D12_RANGE){0});
    fw_marks12_clear(&fetch->marks);
}

static void collect(struct timer *timer)
{
    /* That of a device that was removed is the largest number. */
    uint64_t done = timer->submits ? ID3D12Fence_GetCompletedValue(timer->fence) : 0;
    const uint64_t(*ticks)[2] = NULL;
    for (size_t i = 0; done <= timer->submits && i < SLOTS && timer->slots[i].before; i++) {
        struct slot *slot = &timer->slots[i];
        if (!slot->number || slot->number > done)
            continue;
        if (!ticks && FAILED(ID3D12Resource_Map(timer->results, 0, NULL, (void **)&ticks)))
            return;
        slot->number = 0;
        if (!timer->calibrated)
            bound_clock(timer, ticks[i], slot->submit_ns);
        struct fw_gpu_span_record whole = {.start_ns = time_of(timer, ticks[i][0]),
                                           .end_ns = time_of(timer, ticks[i][1]),
                                           .submit_ns = slot->submit_ns,
                                           .name = fw_probe_name("ExecuteCommandLists"),
                                           .queue = timer->queue_id,
                                           .tid = slot->tid};
        fw_probe_gpu_span(whole);
        if (slot->fetch)
            send_markers(timer, slot->fetch, whole);
    }
    if (ticks)
        ID3D12Resource_Unmap(timer->results, 0, &(D3D12_RANGE){0});
}

void fw_timer12_collect(void)
{
    if (!fw_try_lock(&list_lock))
        return;
    for (struct timer *timer = timers; timer; timer = timer->next) {
        if (fw_try_lock(&timer->lock)) {
            collect(timer);
            fw_unlock(&timer->lock);
        }
    }
    fw_unlock(&list_lock);
}

/* All go in one call, since resources' states decay between two. */
static uintptr_t submit_between(struct fw_hooked *call, struct timer *timer, struct slot *slot,
                                int64_t now_ns)
{
    ID3D12CommandQueue *queue = (ID3D12CommandQueue *)call->arguments[0];
    UINT count = (UINT)call->arguments[1];
    ID3D12CommandList *const *given = (ID3D12CommandList *const *)call->arguments[2];
    slot->fetch = slot->fetch ? slot->fetch : calloc(1, sizeof *slot->fetch);
    if (slot->fetch)
        fw_marks12_submit(&slot->fetch->marks, &timer->open, given, count);
    void *lists[FW_MARKS12_LISTS + 3];
    lists[0] = slot->before;
    memcpy(lists + 1, given, count * sizeof *lists);
    lists[count + 1] = slot->after;
    lists[count + 2] = slot->fetch ? record_fetch(timer, slot->fetch) : NULL;
    call->arguments[1] = count + 2 + (lists[count + 2] != NULL);
    call->arguments[2] = (uintptr_t)lists;
    uintptr_t result = fw_forward(call);
    slot->number = ++timer->submits;
    slot->submit_ns = now_ns;
    slot->tid = fw_platform_thread_id();
    timer->works &= SUCCEEDED(ID3D12CommandQueue_Signal(queue, timer->fence, timer->submits));
    if (timer->calibrated && now_ns - timer->ticks_ns > recalibration_ns)
        calibrate(timer, queue);
    return result;
}

uintptr_t fw_timer12_submit(struct fw_hooked *call, int64_t now_ns)
{
    UINT count = (UINT)call->arguments[1];
    if (!count || !fw_probe_recording())
        return fw_forward(call);
    struct timer *timer = timer_of((ID3D12CommandQueue *)call->arguments[0]);
    if (!timer) {
        fw_process.lacks |= 1U << FW_LACK_GPU_TIME;
        return fw_forward(call);
    }
    fw_lock(&timer->lock);
    collect(timer);
    struct slot *slot = count <= FW_MARKS12_LISTS ? take_slot(timer) : NULL;
    uintptr_t result = slot ? submit_between(call, timer, slot, now_ns) : fw_forward(call);
    fw_unlock(&timer->lock);
    fw_let_go(timer);
    if (!slot)
        fw_process.lacks |= 1U << FW_LACK_GPU_TIME;
    return result;
}

void fw_timer12_mark(void *queue, fw_name name)
{
    struct timer *timer = timer_of(queue);
    if (!timer)
        return;
    fw_lock(&timer->lock);
    fw_marks12_step(&timer->open, name);
    fw_unlock(&timer->lock);
    fw_let_go(timer);
}

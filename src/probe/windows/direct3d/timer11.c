#define COBJMACROS
#include "probe/windows/direct3d/timer11.h"

#include <stdio.h>
#include <stdlib.h>

#include "probe/timer/timer.h"
#include "probe/windows/direct3d/objects.h"
#include "probe/windows/direct3d/owned.h"

enum {
    MOST_DEVICES = 4,
    PERIODS = 16,
    NUMBERED_TARGETS = 256,
};

/* Timestamps count only inside one of these. Each lasts a frame, and gives the clock's rate. */
struct period {
    ID3D11Query *query;
    uint32_t stamps; /* That are yet to be taken. */
    bool is_open, is_read, is_sound;
};

struct stamp {
    ID3D11Query *query;
    struct period *period;
};

struct state {
    struct fw_timer timer;
    struct device *device;
    ID3D11Device *maker;
    ID3D11DeviceContext *context;
    bool failed;
    const void *bound, *target; /* Only compared: a view may be gone. */
    ID3D11View *cleared;
    const void *numbered[NUMBERED_TARGETS];
    uint32_t period_count;
    struct period periods[PERIODS];
    uint64_t frequency, first_ticks;
    uint32_t stamp_count, free_count;
    uint32_t free_stamps[FW_TIMER_STAMPS];
    struct stamp stamps[1 + FW_TIMER_STAMPS];
};

/* A swap chain owns each. None is freed, so that any thread may look for its own without a lock. */
static struct device {
    struct fw_owned owned;
    _Atomic uintptr_t context, markers;
    _Atomic int32_t presenter;
    _Atomic uint32_t routine_work; /* The kind that needs nothing of the timer just now. */
    _Atomic bool is_abandoned;
    /* Only ever tried: its holder may be waiting for Direct3D's own lock. */
    struct fw_lock lock;
    struct state *state;
} devices[MOST_DEVICES];

static struct state *state_of(const struct fw_timer *timer)
{
    return (struct state *)timer;
}

static bool can_stamp(const struct fw_timer *timer)
{
    return !state_of(timer)->failed;
}

static bool make_query(struct state *state, D3D11_QUERY kind, ID3D11Query **query)
{
    if (!*query &&
        FAILED(ID3D11Device_CreateQuery(state->maker, &(D3D11_QUERY_DESC){kind}, query))) {
        state->failed = true;
        fw_process.lacks |= 1U << FW_LACK_GPU_TIME;
    }
    return !state->failed;
}

static uint32_t stamp(struct fw_timer *timer)
{
    struct state *state = state_of(timer);
    struct period *period = &state->periods[state->period_count % PERIODS];
    uint32_t number =
        state->free_count ? state->free_stamps[--state->free_count] : ++state->stamp_count;
    struct stamp *made = &state->stamps[number];
    if (!make_query(state, D3D11_QUERY_TIMESTAMP_DISJOINT, &period->query) ||
        !make_query(state, D3D11_QUERY_TIMESTAMP, &made->query))
        return number;
    if (!period->is_open) {
        *period = (struct period){period->query, .is_open = true};
        ID3D11DeviceContext_Begin(state->context, (ID3D11Asynchronous *)period->query);
    }
    ID3D11DeviceContext_End(state->context, (ID3D11Asynchronous *)made->query);
    made->period = period;
    period->stamps++;
    return number;
}

/* It goes on while the next one's stamps are still in flight. */
static void end_period(struct state *state)
{
    struct period *period = &state->periods[state->period_count % PERIODS];
    if (!period->is_open || state->periods[(state->period_count + 1) % PERIODS].stamps)
        return;
    ID3D11DeviceContext_End(state->context, (ID3D11Asynchronous *)period->query);
    period->is_open = false;
    state->period_count++;
}

static bool get_result(const struct state *state, ID3D11Query *query, void *result, UINT size)
{
    return ID3D11DeviceContext_GetData(state->context, (ID3D11Asynchronous *)query, result, size,
                                       D3D11_ASYNC_GETDATA_DONOTFLUSH) == S_OK;
}

/* A stamp that is read within its own frame, after a wait, goes by the last frame's rate. */
static bool is_finished(struct fw_timer *timer, uint32_t number)
{
    struct state *state = state_of(timer);
    struct period *period = state->stamps[number].period;
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock;
    if (!period->is_open && !period->is_read &&
        get_result(state, period->query, &clock, sizeof clock)) {
        period->is_read = true;
        period->is_sound = !clock.Disjoint && clock.Frequency;
        state->frequency = period->is_sound ? clock.Frequency : 0;
    }
    return (period->is_open ? state->frequency != 0 : period->is_read) &&
           get_result(state, state->stamps[number].query, &(UINT64){0}, sizeof(UINT64));
}

static uint64_t take(struct fw_timer *timer, uint32_t number)
{
    const double first_ns = 1e12;
    struct state *state = state_of(timer);
    const struct stamp *taken = &state->stamps[number];
    UINT64 ticks = 0;
    taken->period->stamps--;
    state->free_stamps[state->free_count++] = number;
    if (!state->frequency || (taken->period->is_read && !taken->period->is_sound) ||
        !get_result(state, taken->query, &ticks, sizeof ticks))
        return 0;
    state->first_ticks = state->first_ticks ? state->first_ticks : ticks;
    double time_ns =
        first_ns + (double)(int64_t)(ticks - state->first_ticks) * 1e9 / (double)state->frequency;
    return time_ns > 0 && time_ns < 1e18 ? (uint64_t)time_ns : 0;
}

static void read_results(struct fw_timer *timer, uint32_t end)
{
    if (!timer->queue)
        timer->queue = fw_probe_queue("Direct3D 11", FW_PROBE_GPU_GRAPHICS | FW_PROBE_GPU_COMPUTE |
                                                         FW_PROBE_GPU_TRANSFER);
    fw_timer_read(timer, end);
}

/* Direct3D may have written its own functions back, and the next draw must not go unseen. */
static void changed(struct fw_timer *timer)
{
    struct state *state = state_of(timer);
    if (atomic_exchange(&state->device->routine_work, 0))
        fw_hook_object(state->context, FW_FAMILY_CONTEXT11);
}

static fw_name debug_name(void *object)
{
    char text[FW_SHARED_NAME_LENGTH];
    UINT size = sizeof text;
    return ID3D11DeviceChild_GetPrivateData((ID3D11DeviceChild *)object, &WKPDID_D3DDebugObjectName,
                                            &size, text) == S_OK
               ? fw_probe_name_sized(text, size)
               : 0;
}

static fw_name name_view(struct state *state, ID3D11View *view)
{
    ID3D11Resource *resource = NULL;
    ID3D11View_GetResource(view, &resource);
    fw_name name = resource ? debug_name(resource) : 0;
    name = name ? name : debug_name(view);
    size_t index = 0;
    while (index < NUMBERED_TARGETS && state->numbered[index] && state->numbered[index] != resource)
        index++;
    char text[32] = "other targets";
    if (!name && index < NUMBERED_TARGETS) {
        state->numbered[index] = resource;
        snprintf(text, sizeof text, "target %u", (unsigned)index + 1);
    }
    fw_let_go(resource);
    return name ? name : fw_probe_name(text);
}

static fw_name name_target(struct fw_timer *timer)
{
    struct state *state = state_of(timer);
    if (state->cleared)
        return name_view(state, state->cleared);
    ID3D11RenderTargetView *colour = NULL;
    ID3D11DepthStencilView *depth = NULL;
    ID3D11DeviceContext_OMGetRenderTargets(state->context, 1, &colour, &depth);
    ID3D11View *view = colour ? (ID3D11View *)colour : (ID3D11View *)depth;
    fw_name name = view ? name_view(state, view) : fw_probe_name("no target");
    fw_let_go(colour);
    fw_let_go(depth);
    return name;
}

static struct device *device_of(uintptr_t object)
{
    for (struct device *device = devices; object && device < devices + MOST_DEVICES; device++) {
        if (device->context == object || device->markers == object)
            return device;
    }
    return NULL;
}

static void leave(struct device *device)
{
    struct state *state = device->state;
    if (device->is_abandoned) {
        for (uint32_t i = 1; state && i <= state->stamp_count; i++)
            fw_let_go(state->stamps[i].query);
        for (uint32_t i = 0; state && i < PERIODS; i++)
            fw_let_go(state->periods[i].query);
        free(state);
        device->state = NULL;
        device->is_abandoned = false;
        device->routine_work = device->presenter = 0;
        device->markers = device->context = 0;
    }
    fw_unlock(&device->lock);
}

/* Unless it gives NULL, leave the device afterwards. */
static struct state *enter(struct device *device)
{
    if (!device || !fw_try_lock(&device->lock))
        return NULL;
    if (device->state && !device->is_abandoned)
        return device->state;
    leave(device);
    return NULL;
}

static void abandon(struct fw_owned *owned)
{
    struct device *device = (struct device *)owned;
    device->is_abandoned = true;
    enter(device);
}

static void start(struct device *device, IDXGISwapChain *chain, ID3D11DeviceContext *context)
{
    static const struct fw_timer_api api = {can_stamp,    stamp,   is_finished, take,
                                            read_results, changed, name_target};
    struct state *state = calloc(1, sizeof *state);
    void *markers = NULL;
    fw_owned_start(&device->owned, abandon);
    if (state) {
        state->timer.api = &api;
        state->timer.clock_bits = 64;
        state->device = device;
        /* The swap chain holds both for as long as it holds this. */
        state->context = context;
        ID3D11DeviceContext_GetDevice(context, &state->maker);
        fw_let_go(state->maker);
        ID3D11DeviceContext_QueryInterface(context, &IID_ID3DUserDefinedAnnotation, &markers);
        fw_let_go(markers);
        device->markers = (uintptr_t)markers;
        device->state = state;
        IDXGISwapChain_SetPrivateDataInterface(chain, &fw_owned_key, &device->owned.unknown);
    }
    fw_let_go(&device->owned);
}

void fw_timer11_presenting(IDXGISwapChain *chain, ID3D11DeviceContext *context, int64_t now_ns)
{
    for (size_t i = 0; i < MOST_DEVICES && !device_of((uintptr_t)context); i++) {
        if (atomic_compare_exchange_strong(&devices[i].context, &(uintptr_t){0},
                                           (uintptr_t)context))
            start(&devices[i], chain, context);
    }
    struct device *device = device_of((uintptr_t)context);
    struct state *state = enter(device);
    if (!state) {
        fw_process.lacks |= 1U << FW_LACK_GPU_TIME;
        return;
    }
    device->presenter = fw_platform_thread_id();
    fw_timer_break(&state->timer, now_ns);
    end_period(state);
    leave(device);
}

void fw_timer11_presented(ID3D11DeviceContext *context)
{
    struct state *state = enter(device_of((uintptr_t)context));
    if (!state)
        return;
    fw_timer_end_frame(&state->timer);
    fw_timer_read_all(&state->timer);
    leave(state->device);
}

void fw_timer11_work(uintptr_t context, uint32_t flags, ID3D11View *cleared)
{
    struct device *device = device_of(context);
    struct state *state =
        device && (cleared || device->routine_work != flags) ? enter(device) : NULL;
    if (!state)
        return;
    const void *target = cleared ? cleared : state->bound;
    if (flags & FW_PROBE_GPU_GRAPHICS && target != state->target) {
        fw_timer_retarget(&state->timer);
        state->target = target;
    }
    state->cleared = cleared;
    fw_timer_work(&state->timer, flags);
    /* After a clear, no kind is routine, but the hooks still need looking after. */
    device->routine_work = cleared ? UINT32_MAX : flags;
    leave(device);
}

void fw_timer11_bind(uintptr_t context, const void *target)
{
    struct state *state = enter(device_of(context));
    if (!state)
        return;
    state->bound = target;
    state->device->routine_work = UINT32_MAX;
    leave(state->device);
}

void fw_timer11_break(uintptr_t context)
{
    struct state *state = enter(device_of(context));
    if (!state)
        return;
    if (state->timer.open || state->timer.handed != state->timer.closed)
        fw_timer_break(&state->timer, fw_probe_now_ns());
    leave(state->device);
}

void fw_timer11_waited(uintptr_t context)
{
    struct state *state = enter(device_of(context));
    if (!state)
        return;
    state->timer.was_awaited = true;
    fw_timer_read_all(&state->timer);
    state->timer.was_awaited = false;
    leave(state->device);
}

static struct state *enter_for_markers(uintptr_t markers)
{
    for (size_t i = 0; !markers && i < MOST_DEVICES; i++) {
        if (devices[i].presenter == fw_platform_thread_id())
            return enter(&devices[i]);
    }
    return enter(device_of(markers));
}

void fw_timer11_push(uintptr_t markers, fw_name name)
{
    struct state *state = enter_for_markers(markers);
    if (!state)
        return;
    fw_timer_push(&state->timer, name);
    leave(state->device);
}

void fw_timer11_pop(uintptr_t markers)
{
    struct state *state = enter_for_markers(markers);
    if (!state)
        return;
    fw_timer_pop(&state->timer);
    leave(state->device);
}
